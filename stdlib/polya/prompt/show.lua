-- Prints values compactly, cutting long ones in the middle.
local lexer = require "polya.prompt.lexer"
local render = require "polya.help.render"
local style = require "polya.prompt.style"
local topics = require "polya.help.topics"

local FIRST_ITEMS, LAST_ITEMS, MOST_FIELDS, DEEPEST = 12, 4, 40, 3
local LONGEST_STRING, LONGEST_NESTED_STRING = 4000, 70
local MOST_VALUES = 400 -- in all, so that wide nested tables still fit a screen or two

---@param text string
---@param longest integer
---@return string
local function cut(text, longest)
  local length = utf8.len(text)
  if (length or #text) <= longest then return text end
  local head, tail = longest * 2 // 3, longest // 4
  if not length then return text:sub(1, head) .. " ... " .. text:sub(-tail) end
  return text:sub(1, utf8.offset(text, head) - 1) .. " ... " .. text:sub(utf8.offset(text, -tail))
end

---@param value any
---@return boolean
local function prints_itself(value)
  local metatable = debug.getmetatable(value)
  return metatable ~= nil and rawget(metatable, "__tostring") ~= nil
end

---@param a any
---@param b any
---@return boolean
local function key_order(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  if type(a) == "number" or type(a) == "string" then return a < b end
  return tostring(a) < tostring(b)
end

-- The keys beyond the list part, sorted, and the length of that part.
---@param t table
---@return any[] keys
---@return integer length
local function split_keys(t)
  local keys, length = {}, 0
  while rawget(t, length + 1) ~= nil do length = length + 1 end
  for key in next, t do
    if math.type(key) ~= "integer" or key < 1 or key > length then keys[#keys + 1] = key end
  end
  table.sort(keys, key_order)
  return keys, length
end

---@class Printer
---@field look Style
---@field open table<table, true> the tables being printed, to catch cycles
---@field budget integer
local Printer = {}
Printer.__index = Printer

-- Adds entry(1) to entry(count), or only the ends if there are more than `most`.
---@param parts string[]
---@param count integer
---@param most integer
---@param entry fun(index: integer): string
function Printer:add_entries(parts, count, most, entry)
  local first = count <= most + 1 and count or most - LAST_ITEMS
  for index = 1, first do parts[#parts + 1] = entry(index) end
  if first == count then return end
  parts[#parts + 1] = self.look:paint("faint", ("... %d more"):format(count - most))
  for index = count - LAST_ITEMS + 1, count do parts[#parts + 1] = entry(index) end
end

-- On one line if it fits. Otherwise short items fill lines, and anything else gets its own.
---@param parts string[]
---@param depth integer
---@param is_list boolean
---@return string
function Printer:enclose(parts, depth, is_list)
  local line, columns = "{" .. table.concat(parts, ", ") .. "}", self.look.columns - 2 * depth
  if not line:find("\n") and style.width(line) + 8 * depth < columns then return line end
  for i, part in ipairs(parts) do
    parts[i] = part:gsub("\n", "\n  ") .. ","
    is_list = is_list and style.width(part) < columns // 3
  end
  local body = is_list and style.fill(parts, columns, "  ") or "  " .. table.concat(parts, "\n  ")
  return "{\n" .. body .. "\n}"
end

---@param t table
---@param depth integer
---@return string
function Printer:table(t, depth)
  if next(t) == nil then return "{}" end
  if self.open[t] then return self.look:paint("faint", "{itself}") end
  if depth >= DEEPEST or self.budget <= 0 then return self.look:paint("faint", "{...}") end
  self.open[t] = true
  local parts, keys, length = {}, split_keys(t)
  self:add_entries(parts, length, FIRST_ITEMS + LAST_ITEMS, function(index)
    return self:value(rawget(t, index), depth + 1)
  end)
  self:add_entries(parts, #keys, MOST_FIELDS, function(index)
    local key = keys[index]
    local name = lexer.is_name(key) and key or "[" .. self:value(key, DEEPEST) .. "]"
    return name .. " = " .. self:value(rawget(t, key), depth + 1)
  end)
  self.open[t] = nil
  return self:enclose(parts, depth, #keys == 0)
end

---@param value any
---@param depth integer
---@return string
function Printer:value(value, depth)
  self.budget = self.budget - 1
  local kind = type(value)
  if kind == "string" then
    local quoted = ("%q"):format(cut(value, LONGEST_NESTED_STRING)):gsub("\\\n", "\\n")
    return self.look:paint("string", quoted)
  end
  if prints_itself(value) then return tostring(value) end
  if kind == "table" then return self:table(value, depth) end
  if kind == "function" then return self.look:paint("faint", "function") end
  return self.look:paint(kind == "number" and "number" or "keyword", tostring(value))
end

-- Alone, a string is shown as it is, and one of polya's names says how it is used.
---@param look Style
---@param value any
---@return string
local function show_one(look, value)
  if type(value) == "string" then return cut(value, LONGEST_STRING) end
  local topic = topics.of_name_value(value)
  if topic then return render.brief(topic, look) end
  if type(value) == "function" then return tostring(value) end
  return setmetatable({ look = look, open = {}, budget = MOST_VALUES }, Printer):value(value, 0)
end

--- The values as the prompt prints them.
---@param look Style
---@param ... any
---@return string
return function(look, ...)
  local values, shown = table.pack(...), {}
  local printer = setmetatable({ look = look }, Printer)
  printer:add_entries(shown, values.n, MOST_FIELDS, function(index)
    return show_one(look, values[index])
  end)
  local line = table.concat(shown, "\t")
  return line:find("\n") and table.concat(shown, "\n") or line
end
