-- Reads back what store.writer wrote. By itself it runs no code, whatever the bytes.
local core = require "polya.core"

---@alias store.Readers table<string, fun(reader: store.Reader): any>

---@class store.Reader
---@field bytes string
---@field position integer
---@field seen any[] the tables and objects read, by number
---@field others store.Readers for the tags that the writer's `other` put
local Reader = {}
Reader.__index = Reader

---@param how string
local function damaged(how)
  error("it is damaged: " .. how, 0)
end

---@param format string for string.unpack, of one number
---@param size integer
---@return any
function Reader:take(format, size)
  if self.position + size > #self.bytes + 1 then damaged("a value is cut short") end
  local value = string.unpack(format, self.bytes, self.position)
  self.position = self.position + size
  return value
end

---A count of things that each take at least a byte.
---@return integer
function Reader:count()
  local count = self:take("<i8", 8)
  if count < 0 or count > #self.bytes + 1 - self.position then damaged("a length is too large") end
  return count
end

---@return string
function Reader:string()
  local length = self:count()
  self.position = self.position + length
  return self.bytes:sub(self.position - length, self.position - 1)
end

---@generic T
---@param value T
---@return T
function Reader:remember(value)
  self.seen[#self.seen + 1] = value
  return value
end

---@param into table
---@return table
function Reader:entries(into)
  local count, keys = self:count(), self:count()
  for i = 1, count do into[i] = self:value() end
  for _ = 1, keys do
    local key = self:value()
    if key == nil or key ~= key then damaged("a key is nil or NaN") end
    into[key] = self:value()
  end
  return into
end

---@type store.Readers
local READ = {
  n = function() return nil end,
  t = function() return true end,
  f = function() return false end,
  i = function(reader) return reader:take("<i8", 8) end,
  d = function(reader) return reader:take("<d", 8) end,
  s = Reader.string,
  T = function(reader) return reader:entries(reader:remember {}) end,
  F = function(reader) return reader:remember(require("polya.frame")(reader:value())) end,
  R = function(reader)
    return reader.seen[reader:take("<i8", 8)] or damaged("a reference leads nowhere")
  end,
  O = function(reader)
    local functions = {}
    for i = 1, reader:count() do functions[i] = reader:value() end
    local length = reader:count()
    local object = core.decode(reader.bytes, functions, reader.position, length)
    reader.position = reader.position + length
    return reader:remember(object or damaged("an object is empty"))
  end,
}

---@return any
function Reader:value()
  local tag = self:take("c1", 1)
  local read = READ[tag] or self.others[tag] or damaged("a value is of no known kind")
  return read(self)
end

---@param bytes string
---@param others store.Readers
---@return any
return function(bytes, others)
  local reader = setmetatable({ bytes = bytes, position = 1, seen = {}, others = others }, Reader)
  local value = reader:value()
  if reader.position <= #bytes then damaged("bytes follow the end of a value") end
  return value
end
