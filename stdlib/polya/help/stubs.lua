-- Writes the definition files by which lua-language-server knows polya's names.
-- A C type, interface or family NAME is the class polya.NAME.
local core = require "polya.core"
local render = require "polya.help.render"
local topics = require "polya.help.topics"

local lua_types = {
  any = "any", boolean = "boolean", flag = "boolean", ["function"] = "function", fun = "fun",
  integer = "integer", ["nil"] = "nil", number = "number", string = "string", table = "table",
  text = "string", userdata = "userdata", ["true"] = "true", ["false"] = "false",
}

-- A whole number may be written 1e6, so it is a `number`. Values such as frames stand for data.
local accepted_as = {
  { "number", "number" }, { "integer", "number" }, { "flag", "boolean" }, { "text", "string" },
  { "callback", "function" }, { "table", "table" }, { "array", "table|userdata" },
  { "matrix", "table|userdata" }, { "labels", "table|userdata" }, { "or_one", "number|string" },
}

-- The verbs whose result is a model of the same family.
local keeps_family = { update = true, observe = true, fit = true, prior = true }

---@param name string?
---@return string?
local function known_type(name)
  name = (name or ""):gsub("^polya%.", "")
  return lua_types[name] or topics.catalogue().classes[name] and "polya." .. name or nil
end

-- A type from a comment, unless it names a class that only polya's source knows.
---@param written string?
---@return string
local function portable_type(written)
  if not written then return "any" end
  for name in written:gsub('"[^"]*"', ""):gsub("[%w_]+%??:", ""):gmatch("[%a_][%w_.]*") do
    if known_type(name) ~= name then return known_type(written) or "any" end
  end
  return written
end

---@class Stub
---@field lines string[]
local Stub = {}
Stub.__index = Stub

---@param format string
---@param ... any
function Stub:add(format, ...)
  table.insert(self.lines, format:format(...))
end

---@param param Parameter
---@return string
local function type_of(param)
  if not param.accepts then return portable_type(param.type) end
  if param.accepts.any then return "any" end
  local union = { (param.type or param.interface) and "userdata" or nil }
  if param.choices then
    union[#union + 1] = 'string|"' .. table.concat(param.choices, '"|"') .. '"'
  end
  for _, pair in ipairs(accepted_as) do
    if param.accepts[pair[1]] then union[#union + 1] = pair[2] end
  end
  return #union > 0 and table.concat(union, "|") or "any"
end

---@param param Parameter
---@return string
local function marked_name(param)
  return param.name .. (param.optional and param.name ~= "..." and "?" or "")
end

-- Declares a class for each table of options, and gives every parameter's type.
---@param params Parameter[]
---@param owner string
---@return string[]
function Stub:types(params, owner)
  local types = {}
  for i, param in ipairs(params) do
    local class = owner .. "." .. param.name:gsub("%.%.%.", "options")
    types[i] = param.fields and class or type_of(param)
    local inner = self:types(param.fields or {}, types[i])
    if param.fields then self:add("\n---@class %s", types[i]) end
    for j, field in ipairs(param.fields or {}) do
      self:add("---@field %s %s # %s", marked_name(field), inner[j], render.meaning(field))
    end
    if param.may_be_other then types[i] = types[i] .. "|any" end
    -- The standard library passes on options that have a class of its own.
    if param.fields and owner:find("^polya%.core%.") then types[i] = "table" end
  end
  return types
end

---@param topic Topic
function Stub:describe(topic)
  local text = render.markdown(topic, false)
  self:add("\n%s", text == "" and "" or "---" .. text:gsub("\n", "\n---"))
end

---@param topic Topic
---@return string?
local function result_of(topic)
  if topic.makes then return "polya." .. topic.makes.name end
  if topic.owner == "model" and keeps_family[topic.key] then return "self" end
  return topic.returns and portable_type(known_type(topic.returns) or topic.returns)
end

local undeclared = { { name = "...", help = "" } }

---@param topic Topic
---@param path string
function Stub:add_function(topic, path)
  local params, names = topic.params or undeclared, {}
  local types = self:types(params, "polya." .. topic.name:gsub(":", "."))
  self:describe(topic)
  for i, param in ipairs(params) do
    names[i] = param.name
    self:add("---@param %s %s # %s", marked_name(param), types[i], render.meaning(param))
  end
  local result = topic.params and result_of(topic) or not topic.params and "any ..."
  if result then self:add("---@return %s", result) end
  self:add("function %s(%s) end", path, table.concat(names, ", "))
end

-- A function with fields is a table that can be called.
---@param topic Topic
---@param path string
function Stub:add_name(topic, path)
  if topic.kind ~= "namespace" and #(topic.children or {}) == 0 then
    return self:add_function(topic, path)
  end
  local list = self:types(topic.params or {}, "polya." .. topic.name)
  for i, param in ipairs(topic.params or {}) do list[i] = marked_name(param) .. ": " .. list[i] end
  self:describe(topic)
  self:add("---@class polya.names.%s%s", topic.name, topic.params and ": function" or "")
  if topic.kind ~= "namespace" then
    self:add("---@overload fun(%s): %s", table.concat(list, ", "), result_of(topic) or "any")
  end
  self:add("%s = {}", path)
  for _, child in ipairs(topic.children) do
    self:add_name(child, path .. child.name:match("%.[%w_]+$"))
  end
end

---@param class Topic
function Stub:add_class(class)
  -- Frames are Lua tables, of the class that polya's own source calls Frame.
  local is_frame = class.name == "frame" or class.parents[1] == "frame"
  local parents = { is_frame and "Frame" or "userdata" }
  for _, parent in ipairs(class.parents) do parents[#parents + 1] = "polya." .. parent end
  self:add("\ndo\n---@class polya.%s: %s", class.name, table.concat(parents, ", "))
  self:add("---@field [any] any\n---@operator unm: any")
  for _, operator in ipairs({ "add", "sub", "mul", "div", "pow", "mod", "idiv" }) do
    self:add("---@operator %s(any): any", operator)
  end
  for _, param in ipairs(class.kind == "family" and class.params[1].fields or {}) do
    self:add("---@field %s any # %s", param.name, param.help)
  end
  for _, member in ipairs(class.members) do
    if member.owner == class.name and member.kind == "property" then
      self:add("---@field %s %s # %s", member.key, result_of(member) or "any", member.summary)
    end
  end
  self:add("local value = {}")
  for _, member in ipairs(class.members) do
    if member.owner == class.name and member.kind == "method" then
      self:add_function(member, "value:" .. member.key)
    end
  end
  self:add("end")
end

---@return string
local function public_stub()
  local stub, catalogue = setmetatable({ lines = {} }, Stub), topics.catalogue()
  stub:add("---@meta polya\n\n---@class Frame\n\n---@class polya\n---@field version string")
  stub:add("---@field seed_given? boolean\npolya = {}")
  for _, topic in ipairs(catalogue.roots) do
    stub:add_name(topic, topic.name)
    if not topic.name:find("^polya%.") then stub:add("polya.%s = %s", topic.name, topic.name) end
  end
  for _, topic in ipairs(catalogue.list) do
    if topic.members then stub:add_class(topic) end
  end
  return table.concat(stub.lines, "\n") .. "\n\nreturn polya\n"
end

---@param stub Stub
---@param value any
---@param path string
local function add_private(stub, value, path)
  local public = topics.of_name_value(value)
  if public then return stub:add("\n%s = %s", path, public.name) end
  if type(value) == "function" and debug.getinfo(value, "S").what == "C" then
    return stub:add_function(topics.of_callable(value, path) --[[@as Topic]], path)
  end
  if type(value) ~= "table" then return stub:add('\n---@type %s\n%s = nil', type(value), path) end
  stub:add("\n%s = {}", path)
  for _, key in ipairs(topics.sorted_keys(value)) do
    add_private(stub, value[key], path .. "." .. key)
  end
end

---@return string
local function core_stub()
  local stub = setmetatable({ lines = { "---@meta polya.core\n\nlocal core = {}" } }, Stub)
  for _, key in ipairs(topics.sorted_keys(core)) do add_private(stub, core[key], "core." .. key) end
  return table.concat(stub.lines, "\n") .. "\n\nreturn core\n"
end

return { polya = public_stub, core = core_stub }
