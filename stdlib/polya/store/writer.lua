-- Writes a Lua value as bytes; docs/saving.md gives the format. Equal values give equal bytes.
local core = require "polya.core"

local pack = string.pack

---What to do with functions, and with whatever else is not plain data, is left to `other`.
---@class store.Writer
---@field parts string[]
---@field seen table<any, integer> the number of each table and object written
---@field count integer
---@field other fun(writer: store.Writer, value: any, name: string)
---@field known? table<any, any> values to hand to `other`, however plain they look
local Writer = {}
Writer.__index = Writer

---@param bytes string
function Writer:put(bytes)
  self.parts[#self.parts + 1] = bytes
end

---Numbers the value, so that later mentions refer back to it.
---@param value any
function Writer:remember(value)
  self.count = self.count + 1
  self.seen[value] = self.count
end

local RANK = { boolean = 1, number = 2, string = 3 }

---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
  local first, second = RANK[type(a)] or 4, RANK[type(b)] or 4
  if first ~= second or first == 4 then return first < second end
  if first == 1 then return b and not a end
  return a < b
end

---Writes the entries of a table that has been announced.
---@param value table
---@param name string
function Writer:entries(value, name)
  local count, keys = 0, {}
  while rawget(value, count + 1) ~= nil do count = count + 1 end
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > count then keys[#keys + 1] = key end
  end
  table.sort(keys, precedes)
  self:put(pack("<I8I8", count, #keys))
  for i = 1, count do self:value(value[i], name) end
  for _, key in ipairs(keys) do
    self:value(key, name)
    self:value(value[key], type(key) == "string" and key or name)
  end
end

---@param object userdata
function Writer:object(object)
  local encoded = core.encode(object)
  self:put(pack("<c1I8", "O", #encoded.functions))
  for i, each in ipairs(encoded.functions) do self:value(each, encoded.names[i]) end
  self:put(pack("<I8", #encoded.bytes))
  self:put(encoded.bytes)
  self:remember(object)
end

---@param value any
---@param name string
function Writer:compound(value, name)
  local metatable = debug.getmetatable(value)
  if self.seen[value] then
    self:put(pack("<c1I8", "R", self.seen[value]))
  elseif self.known and self.known[value] then
    self:other(value, name)
  elseif type(value) == "table" and not metatable then
    self:remember(value)
    self:put("T")
    self:entries(value, name)
  elseif type(value) == "table" and metatable.__name == "frame" then
    self:put("F")
    self:value(metatable.__state(value), name)
    self:remember(value)
  elseif type(value) == "userdata" and core.type(value) ~= "userdata" then
    self:object(value)
  else
    self:other(value, name)
  end
end

---@param value any
---@param name string of the field that holds it
function Writer:value(value, name)
  local kind = math.type(value) or type(value)
  if kind == "float" then
    self:put(pack("<c1d", "d", value))
  elseif kind == "integer" then
    self:put(pack("<c1i8", "i", value))
  elseif kind == "string" then
    self:put(pack("<c1s8", "s", value))
  elseif kind == "nil" or kind == "boolean" then
    self:put(value == nil and "n" or value and "t" or "f")
  else
    self:compound(value, name)
  end
end

---@param value any
---@param other fun(writer: store.Writer, value: any, name: string)
---@param known? table<any, any>
---@return string
return function(value, other, known)
  local writer = setmetatable({ parts = {}, seen = {}, count = 0, other = other, known = known },
    Writer)
  writer:value(value, "f")
  return table.concat(writer.parts)
end
