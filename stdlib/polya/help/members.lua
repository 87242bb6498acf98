-- What follows `.` or `:` after a value.
local lexer = require "polya.prompt.lexer"
local topics = require "polya.help.topics"

local LONGEST_CHAIN = 20

local members = {}

--- value[key], or nil where that would be an error.
---@param value any
---@param key string
---@return any
function members.get(value, key)
  local indexed, found = pcall(function() return value[key] end)
  if indexed then return found end
end

--- The value at a dotted path.
---@param variables table<string, any>
---@param path string
---@return any
function members.resolve(variables, path)
  local value = path ~= "" and variables or nil
  for key in path:gmatch("[^.]+") do value = members.get(value, key) end
  return value
end

--- The members of every value of a class.
---@param class Topic
---@return table<string, "method"|"field">
function members.of_class(class)
  local found = {}
  for _, member in ipairs(class.members or {}) do
    found[member.key] = member.kind == "method" and "method" or "field"
  end
  for _, param in ipairs(class.kind == "family" and class.params[1].fields or {}) do
    found[param.name] = found[param.name] or "field"
  end
  return found
end

--- Any value's members, by the chain of __index tables if it is not one of polya's.
---@param value any
---@return table<string, "method"|"field">
function members.of(value)
  local class = topics.class_of(value)
  local found = class and members.of_class(class) or {}
  for _, name in ipairs(require("polya.frame").is(value) and value:names() or {}) do
    if lexer.is_name(name) then found[name] = found[name] or "field" end
  end
  for _ = 1, LONGEST_CHAIN do
    for _, key in ipairs(type(value) == "table" and topics.sorted_keys(value) or {}) do
      found[key] = found[key] or (type(value[key]) == "function" and "method" or "field")
    end
    local metatable = debug.getmetatable(value)
    value = metatable and rawget(metatable, "__index")
    if type(value) ~= "table" then break end
  end
  return found
end

return members
