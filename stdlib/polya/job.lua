-- What the jobs of `polya --run` share: options, columns from the user's file, and one report.
local core = require "polya.core"
local csv = require "polya.csv"
local lists = require "polya.lists"
local options = require "polya.job.options"
local report = require "polya.report"
local words = require "polya.words"

local job = {}

local DEFAULT_SEED, FAILED, MISUSED, INTERRUPTED = 1, 1, 2, 130

---Ends the job with this message.
---@param message string
function job.fail(message)
  error(message, 0)
end

---Reads the job's file, as its command line says.
---@param given table<string, any>
---@param extra? CsvOptions
---@return Frame
function job.read(given, extra)
  local flags = { yes = true, no = false }
  local reading = {
    separator = given.separator, decimal = given.decimal, skip = given.skip, rows = given.rows,
    missing = given.missing, encoding = given.encoding,
    header = flags[given.header], quotes = flags[given.quotes],
  }
  for key, value in pairs(extra or {}) do reading[key] = value end
  return csv.read(given.file, reading)
end

---@param data Frame
---@return FrameSource
local function source_of(data)
  return getmetatable(data).__state(data).source
end

---@param data Frame
---@param wanted? string|integer
---@param flag? string
---@return string
local function choose(data, wanted, flag)
  local names = data:names()
  if wanted == nil and #names > 1 then
    local message = "%s has %d columns (%s): choose one with %s NAME"
    local listed = table.concat(names, ", ")
    job.fail(message:format(source_of(data).path, #names, listed, flag or "--column"))
  end
  if type(wanted) == "string" and not wanted:find("^%d+$") then
    return data:name_of(wanted:match("^%s*(.-)%s*$"))
  end
  for _, name in ipairs(names) do
    if name == wanted then return name end
  end
  return data:name_of(math.tointeger(tonumber(wanted or 1)) or 0)
end

---@param data Frame
---@param name string
---@param column any
local function refuse_missing(data, name, column)
  local path, missing = source_of(data).path, column:missing()
  if #column == 0 then job.fail(("%s has no rows of data"):format(path)) end
  if #missing == 0 then return end
  local others = #missing > 1 and (" (nor have %d more lines)"):format(#missing - 1) or ""
  local message = "%s: line %d has no value for '%s'%s: fill it in or delete the row"
  if core.type(column) == "labels" then
    message = message .. "; if NA is a real label, give --missing ''"
  end
  job.fail(message:format(path, data:line_of(missing[1]), name, others))
end

---A column with no missing value, by name in any letter case or by number, and its exact name.
---@param data Frame from `job.read`
---@param wanted? string|integer may be left out if there is one column
---@param flag? string the option that chooses it, for the message
---@return any column, string name
function job.column(data, wanted, flag)
  local name = choose(data, wanted, flag)
  refuse_missing(data, name, data:column(name))
  return data:column(name), name
end

---Text as numbers or as dates; or else the first row that is neither, of the kind that got further.
---@param labels any
---@param decimal string
---@return any numbers_or_row, boolean are_dates
local function interpret(labels, decimal)
  local numbers, years = core.try_numbers(labels, decimal), core.try_years(labels)
  if core.type(numbers) == "array" then return numbers, false end
  if core.type(years) == "array" then return years, true end
  return math.max(numbers, years), years > numbers
end

---A column that was read as text has not yet been checked for numbers such as 1,234.
---@param data Frame
---@param labels any
local function refuse_ambiguous(data, labels)
  local point, comma = core.try_numbers(labels, "."), core.try_numbers(labels, ",")
  if type(point) == "number" or type(comma) == "number" or point == comma then return end
  local row = lists.descending((point - comma):abs())[1]
  local message = "%s: line %d has '%s', which could have thousands or decimals: give --decimal"
  job.fail(message:format(source_of(data).path, data:line_of(row), labels[row]))
end

---As `job.column`, but the values must be finite numbers, or dates, which give decimal years.
---@param data Frame
---@param wanted? string|integer
---@param flag? string
---@return any numbers, string name, boolean are_dates
function job.numbers(data, wanted, flag)
  local column, name = job.column(data, wanted, flag)
  local numbers, are_dates = column, false
  if core.type(column) == "labels" then
    local source = source_of(data)
    if not source.decimal_is_sure then refuse_ambiguous(data, column) end
    numbers, are_dates = interpret(column, source.decimal)
  end
  local bad_row = numbers
  if core.type(numbers) == "array" then
    refuse_missing(data, name, numbers)
    bad_row = (0 * numbers):missing()[1]
  end
  if not bad_row then return numbers, name, are_dates end
  local cell = tostring(column[bad_row])
  local like_date = are_dates or cell:find("^%d+[-/. ]%w+[-/. ]%d+")
  local message = "%s: line %d has '%s' for '%s', which is not %s"
  local wanted_kind = like_date and "a date in the form 2024-01-31" or "a finite number"
  error(message:format(source_of(data).path, data:line_of(bad_row), cell, name, wanted_kind), 0)
end

---@param spec JobSpec
---@param line string[]
---@param given table<string, any>
---@return string
local function command_of(spec, line, given)
  local command = table.move(line, 1, #line, 4, { "polya", "--run", spec.name })
  if not given.seed then
    table.insert(command, 2, "--seed")
    table.insert(command, 3, tostring(core.seed()))
  end
  return report.command(command)
end

---@param spec JobSpec
---@param line string[]
---@param body fun(given: table<string, any>, results: Report)
local function run(spec, line, body)
  local given = options.parse(spec, line)
  if given.help then return print(options.help(spec, words.columns())) end
  if given.seed or not require("polya").seed_given then core.seed(given.seed or DEFAULT_SEED) end
  if given.out then core.make_folder(given.out) end
  local results = report.new(spec.name, command_of(spec, line, given), not given.json)
  results.subject = given.file ~= "-" and given.file and given.file:match("[^/]*$") or nil
  body(given, results)
  if given.json then print(results:json()) end
  if not given.out then return end
  local written = table.concat(results:write(given.out), ", ")
  if not given.json then
    print("\n" .. words.wrap(("Wrote to %s: %s"):format(given.out, written), words.columns()))
  end
end

---A message for the command line: without a place in our source, and with options as flags.
---@param failure any
---@return string
local function explain(failure)
  local message = tostring(failure):gsub("^[^\n]-%.lua:%d+: ", "")
  message = message:gsub("turn the option quotes off", "give --quotes no")
  message = message:gsub("the option header", "--header yes or --header no")
  message = message:gsub("set %-%-header", "give --header"):gsub("the option (%a+)", "--%1")
  return words.plain((message:gsub("separator, skip or rows", "separator, --skip or --rows")))
end

---Runs a job. A failure ends the process with one line: code 2 for a wrong command line, else 1.
---@param spec JobSpec
---@param line string[] the script's `arg`
---@param body fun(given: table<string, any>, results: Report)
function job.run(spec, line, body)
  local succeeded, failure = pcall(run, spec, line, body)
  if succeeded then return end
  io.stdout:flush()
  local misuse = type(failure) == "table" and failure.usage
  local message = misuse and words.plain(misuse) or explain(failure)
  io.stderr:write(spec.name, ": ", message, "\n")
  if misuse then io.stderr:write(options.usage(spec), "\nAdd --help to list the options.\n") end
  os.exit(misuse and MISUSED or message:find("interrupted!?$") and INTERRUPTED or FAILED, true)
end

return job
