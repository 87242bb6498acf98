-- Reads the help of Lua functions and tables from their LuaLS comments.
local comments = {}

---@class comments.Lines
---@field [integer] string
---@field classes table<string, integer> the line that declares each

---@type table<string, comments.Lines>
local files = {}

---@param path string
---@return comments.Lines
local function lines_of(path)
  if files[path] then return files[path] end
  local lines = { classes = {} }
  local file <close> = io.open(path)
  if file and file:seek("set") then
    for line in file:lines() do
      lines[#lines + 1] = line:byte(-1) == 13 and line:sub(1, -2) or line
      local class = line:match("^%s*%-%-%-@class%s+([%w_.]+)")
      if class then lines.classes[class] = #lines end
    end
  end
  files[path] = lines
  return lines
end

-- The `---` lines just above a line, without their dashes.
---@param lines comments.Lines
---@param number integer
---@return string[]
local function block_above(lines, number)
  local block = {}
  for above = number - 1, 1, -1 do
    local text = (lines[above] or ""):match("^%s*%-%-%-(.*)")
    if not text then break end
    table.insert(block, 1, text)
  end
  return block
end

-- Splits "TYPE words". A type goes on inside brackets, and after a `|` or a colon.
---@param text string
---@return string type
---@return string help
local function split_type(text)
  local depth = 0
  for at, character in text:gmatch("()([][(){}<> ])") do
    ---@cast at +integer, -string
    if character:find("[[({<]") then depth = depth + 1 end
    if character:find("[])}>]") then depth = depth - 1 end
    local joined = text:find("^[|:] ", at - 1) or text:find("^ |", at)
    if character == " " and depth == 0 and not joined then
      return text:sub(1, at - 1), (text:sub(at + 1):gsub("^%s*#?%s*", ""))
    end
  end
  return text, ""
end

---@param text string what follows @param or @field
---@return Parameter
local function parse_parameter(text)
  local name, mark, rest = text:match("^(%S-)(%??)%s+(.*)")
  local lua_type, help = split_type(rest or "any")
  local bare = lua_type:gsub("%?$", "")
  return {
    name = name or text, help = help, type = bare, optional = mark == "?" or bare ~= lua_type,
  }
end

-- The fields of a class that the file declares, after those that it inherits.
---@param lines comments.Lines
---@param name string
---@return Parameter[]?
local function class_fields(lines, name)
  local first = lines.classes[name]
  if not first then return nil end
  local fields = class_fields(lines, lines[first]:match(":%s*([%w_.]*)") or "") or {}
  for number = first + 1, #lines do
    local field = lines[number]:match("^%s*%-%-%-@field%s+(.*)")
    local more = #fields > 0 and lines[number]:match("^%s*%-%-%-%s+(%S.*)")
    if field then
      if not field:find("^%[") then table.insert(fields, parse_parameter(field)) end
    elseif more then
      fields[#fields].help = fields[#fields].help .. " " .. more
    else
      break
    end
  end
  return fields
end

---@param topic Topic
---@param prose string[]
local function add_prose(topic, prose)
  local text = table.concat(prose, "\n") .. "\n"
  text = text:gsub("( ?)```lua(\n.-)\n ?```\n", function(margin, code)
    topic.example = ((topic.example or "") .. code:gsub("\n" .. margin, "\n")):gsub("^\n", "")
    return "\n"
  end):gsub("\n ", "\n")
  local summary, details = text:match("^%s*(.-[.?])%s+(%f[%S][^%l].*)$")
  summary, details = summary or text, (details or ""):match("^(.-)%s*$")
  if summary:find("%S") then topic.summary = summary:match("^%s*(.-)%s*$"):gsub("%s+", " ") end
  if details ~= "" then topic.details = details:gsub("([^\n])\n([^\n -])", "%1 %2") end
end

-- The receiver of a method or of `__call` is not the user's to pass.
---@param topic Topic
---@param param Parameter
local function add_parameter(topic, param)
  if param.name ~= "self" and param.name ~= "_" then table.insert(topic.params, param) end
end

---@param lines comments.Lines the whole file
---@param number integer the line that is described
---@return Topic
local function parse(lines, number)
  local topic, prose, last = { params = {} }, {}, nil
  for _, line in ipairs(block_above(lines, number)) do
    local tag, rest = line:match("^ ?@(%a+)%s*(.*)")
    if tag == "param" then
      last = parse_parameter(rest)
      last.fields = class_fields(lines, last.type:match("^[%w_.]*%f[|%z]") or "")
      last.may_be_other = last.fields and (last.name == "..." or last.type:find("|") ~= nil)
      add_parameter(topic, last)
    elseif tag then
      last = { help = "" }
      if tag == "private" or tag == "package" then topic.private_to_us = true end
      if tag == "return" then topic.returns = topic.returns or split_type(rest) end
    elseif last then
      last.help = last.help .. " " .. line:match("^%s*(.*)")
    else
      prose[#prose + 1] = line
    end
  end
  add_prose(topic, prose)
  return topic
end

--- What is written above a function; nil for one in C.
---@param f function
---@return Topic?
function comments.of_function(f)
  local info = debug.getinfo(f, "Su")
  if info.what == "C" then return nil end
  local lines = info.source:find("^@") and lines_of(info.source:sub(2)) or { classes = {} }
  local topic = parse(lines, info.linedefined)
  if #topic.params == 0 then
    for index = 1, info.nparams do
      add_parameter(topic, { name = debug.getlocal(f, index), help = "" })
    end
    if info.isvararg then add_parameter(topic, { name = "...", help = "" }) end
  end
  return topic
end

--- What is written above `local NAME = ` in the standard library's module of that name.
---@param name string
---@return Topic?
function comments.of_module(name)
  local path = package.searchpath("polya." .. name, package.path)
  if not path then return nil end
  local lines = lines_of(path)
  for number, line in ipairs(lines) do
    if line:find("local " .. name .. " = ", 1, true) == 1 then return parse(lines, number) end
  end
end

return comments
