-- A job's command line: parsed, checked and explained from one declaration.
local core = require "polya.core"
local style = require "polya.prompt.style"

---@class JobOption
---@field [1] string its name, without the dashes
---@field help string
---@field value? string what stands for its value in the help; a flag has none
---@field type? "integer"|"number"|"list"|"numbers"
---@field min? number
---@field max? number
---@field choices? string[]
---@field default? any
---@field required? boolean
---@field optional? boolean for an argument

---@class JobSpec
---@field name string
---@field summary string
---@field details? string
---@field example? string
---@field arguments? JobOption[]
---@field options? JobOption[]
---@field exclusive? string[][] groups of options, of which one at most may be given

local options = {}

---@type JobOption[]
local COMMON = {
  { "out", value = "DIR", help = "also write the tables, the plots and report.html there" },
  { "json", help = "print the results as JSON" },
  { "seed", value = "N", type = "integer", min = 0, max = 1 << 53, help = "use another seed" },
  { "help", help = "show this text" },
}

local SEPARATORS, YES_OR_NO = { ",", ";", "tab", "|", "space", "none" }, { "yes", "no" }

---@type JobOption[]
local READING = {
  { "separator", value = "S", choices = SEPARATORS, help = "between cells" },
  { "decimal", value = "MARK", choices = { ".", "," }, help = "the decimal mark" },
  { "header", value = "yes|no", choices = YES_OR_NO, help = "whether the first row has the names" },
  { "skip", value = "N", type = "integer", min = 0, help = "lines to pass over at the top" },
  { "rows", value = "N", type = "integer", min = 1, help = "the most rows to read" },
  { "missing", value = "A,B", type = "list", help = "what marks a missing value, in place of NA" },
  { "quotes", value = "yes|no", choices = YES_OR_NO, help = "whether quotes enclose cells" },
  { "encoding", value = "NAME", help = "such as cp1252 or UTF-16, if not UTF-8" },
}

---@param spec JobSpec
---@return JobOption[][] groups the job's own, the common ones, and those for its file
local function groups_of(spec)
  local groups = { spec.options or {}, COMMON }
  for _, argument in ipairs(spec.arguments or {}) do
    if argument[1] == "file" then groups[3] = READING end
  end
  return groups
end

---@param format string
---@return any never
local function misuse(format, ...)
  error({ usage = format:format(...) })
end

---@param option JobOption
---@param word string
---@return number
local function to_number(option, word)
  local whole = option.type == "integer"
  local number = tonumber(word)
  if number and whole then number = math.tointeger(number) end
  local min, max = option.min, option.max
  if number and number * 0 == 0 and number >= (min or number) and number <= (max or number) then
    return number
  end
  local low = min and (max and " from %.16g" or " of at least %.16g"):format(min)
  local high = max and (min and " to %.16g" or " of at most %.16g"):format(max)
  local wanted = (whole and "a whole number" or "a number") .. (low or "") .. (high or "")
  return misuse("--%s is '%s', but must be %s", option[1], word, wanted)
end

---@param option JobOption
---@param word string
---@return string
local function to_choice(option, word)
  for _, choice in ipairs(option.choices or { word }) do
    if choice:lower() == word:lower() then return choice end
  end
  local allowed = table.concat(option.choices, "', '")
  return misuse("--%s is '%s', but must be one of '%s'", option[1], word, allowed)
end

---@param option JobOption
---@param word string
---@return any
local function convert(option, word)
  local is_text = option.type == nil or option.type == "list"
  local convert_one = is_text and to_choice or to_number
  if option.type ~= "list" and option.type ~= "numbers" then return convert_one(option, word) end
  local items = {}
  for item in (word .. ","):gmatch("%s*(.-)%s*,") do
    table.insert(items, convert_one(option, item))
  end
  return items
end

---@param name string
---@return string
local function key_of(name)
  return (name:gsub("-", "_"))
end

---@param spec JobSpec
---@param name string
---@return JobOption
local function find(spec, name)
  local names = {}
  for _, group in ipairs(groups_of(spec)) do
    for _, option in ipairs(group) do
      if "--" .. option[1] == name then return option end
      table.insert(names, "--" .. option[1])
    end
  end
  return misuse("%s", core.unknown("option", name, names))
end

---Reads the option at `i`, and returns the index of the word after it.
---@param spec JobSpec
---@param line string[]
---@param i integer
---@param given table
---@return integer
local function read_option(spec, line, i, given)
  local name, attached = line[i]:match("^([^=]*)=(.*)$")
  local option = find(spec, name or line[i] == "-h" and "--help" or line[i])
  local key = key_of(option[1])
  if given[key] ~= nil then misuse("--%s is given twice", option[1]) end
  if not option.value then
    if attached then misuse("--%s takes no value", option[1]) end
    given[key] = true
    return i + 1
  end
  local word = attached or line[i + 1]
  if not word or not attached and word:find("^%-%-%a") then
    misuse("--%s needs a value: --%s %s", option[1], option[1], option.value)
  end
  given[key] = convert(option, word)
  return attached and i + 1 or i + 2
end

---@param spec JobSpec
---@param given table
---@param positional string[]
local function complete(spec, given, positional)
  local arguments = spec.arguments or {}
  local surplus = positional[#arguments + 1]
  if surplus then misuse("unexpected argument '%s'", surplus) end
  for i, argument in ipairs(arguments) do
    given[key_of(argument[1])] = positional[i]
    if not positional[i] and not argument.optional then
      misuse("%s is missing", argument[1]:upper())
    end
  end
  for _, group in ipairs(spec.exclusive or {}) do
    local used = {}
    for _, name in ipairs(group) do used[#used + 1] = given[key_of(name)] and name or nil end
    if used[2] then misuse("--%s and --%s cannot go together", used[1], used[2]) end
  end
  for _, option in ipairs(spec.options or {}) do
    local key = key_of(option[1])
    if given[key] == nil then given[key] = option.default end
    if option.required and not given[key] then misuse("--%s is missing", option[1]) end
  end
end

---Raises {usage = message} for a wrong command line.
---@param spec JobSpec
---@param line string[]
---@return table<string, any>
function options.parse(spec, line)
  local given, positional, i, ended = {}, {}, 1, false
  while line[i] do
    if line[i] == "--" and not ended then
      ended, i = true, i + 1
    elseif line[i]:find("^%-.") and not ended then
      i = read_option(spec, line, i, given)
    else
      positional[#positional + 1], i = line[i], i + 1
    end
  end
  if not given.help then complete(spec, given, positional) end
  return given
end

---@param spec JobSpec
---@return string
function options.usage(spec)
  local parts = { "usage: polya --run", spec.name }
  for _, argument in ipairs(spec.arguments or {}) do
    table.insert(parts, (argument.optional and "[%s]" or "%s"):format(argument[1]:upper()))
  end
  for _, option in ipairs(spec.options or {}) do
    if option.required then table.insert(parts, ("--%s %s"):format(option[1], option.value)) end
  end
  return table.concat(parts, " ") .. " [options]"
end

---@param option JobOption
---@return [string, string]
local function help_row(option)
  local help, default = option.help, option.default
  if option.choices and not option.value:find("|") then
    help = ("%s: '%s'"):format(help, table.concat(option.choices, "', '"))
  end
  if type(default) == "table" then default = table.concat(default, ",") end
  if default then help = ("%s (default %s)"):format(help, default) end
  return { "--" .. option[1] .. (option.value and " " .. option.value or ""), help }
end

---@param spec JobSpec
---@param width integer
---@return string
function options.help(spec, width)
  local groups, own, reading = groups_of(spec), {}, {}
  for _, argument in ipairs(spec.arguments or {}) do
    table.insert(own, { argument[1]:upper(), argument.help })
  end
  for g, group in ipairs(groups) do
    for _, option in ipairs(group) do table.insert(g < 3 and own or reading, help_row(option)) end
  end
  local about = spec.summary .. (spec.details and " " .. spec.details or "")
  local parts = { options.usage(spec), style.wrap(about, width, ""), style.definitions(own, width) }
  if reading[1] then
    table.insert(parts, "If the file is ambiguous:\n" .. style.definitions(reading, width))
  end
  if spec.example then table.insert(parts, "Example:\n  " .. spec.example) end
  return table.concat(parts, "\n\n")
end

return options
