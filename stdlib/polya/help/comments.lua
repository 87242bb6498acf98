-- Reads the help of Lua functions and tables from their LuaLS comments.
local comments = {}

---@type table<string, string[]>
local files = {}

---@param path string
---@return string[]
local function lines_of(path)
  if not files[path] then
    files[path] = {}
    local file <close> = io.open(path)
    if file and file:seek("set") then
      for line in file:lines() do table.insert(files[path], (line:gsub("\r$", ""))) end
    end
  end
  return files[path]
end

-- The `---` lines just above a line, without their dashes.
---@param lines string[]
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
  for at = 1, #text do
    local character = text:sub(at, at)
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
---@param lines string[]
---@param name string
---@return Parameter[]?
local function class_fields(lines, name)
  local fields
  for _, line in ipairs(lines) do
    local field = fields and line:match("^%s*%-%-%-@field%s+(.*)")
    local more = fields and #fields > 0 and line:match("^%s*%-%-%-%s+(%S.*)")
    local class, parent = line:match("^%s*%-%-%-@class%s+([%w_.]+)%s*:?%s*([%w_.]*)")
    if field then
      if not field:find("^%[") then table.insert(fields, parse_parameter(field)) end
    elseif more then
      fields[#fields].help = fields[#fields].help .. " " .. more
    elseif fields then
      break
    elseif class == name then
      fields = line:find(":") and class_fields(lines, parent) or {}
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

---@param lines string[] the whole file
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
  local lines = info.source:find("^@") and lines_of(info.source:sub(2)) or {}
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
  local lines = path and lines_of(path) or {}
  for number, line in ipairs(lines) do
    if line:find("local " .. name .. " = ", 1, true) == 1 then return parse(lines, number) end
  end
end

return comments
