-- The catalogue behind help, completion, the reference and the stubs: one topic for each public
-- name, class of values, method and metric, from C descriptors and Lua comments alike.
local comments = require "polya.help.comments"
local core = require "polya.core"
local qualified = require "polya.prompt.qualified"

---@class Parameter
---@field name string
---@field help string
---@field optional? boolean
---@field allowed? string in words; only from C
---@field accepts? table<string, true> only from C
---@field interface? string
---@field type? string a C type's name, or a LuaLS type
---@field default? any
---@field choices? string[]
---@field fields? Parameter[]
---@field may_be_other? boolean it need not be the table that `fields` describes

---@class Topic
---@field name string "law.normal", "model:update"
---@field kind string "function", "family", "namespace", "class", "method", "property" or "metric"
---@field summary? string
---@field details? string
---@field formula? string
---@field example? string
---@field params? Parameter[]
---@field data? Parameter[] what a family's `update` takes
---@field returns? string
---@field makes? Topic the class of its result, where `returns` says less
---@field private_to_us? boolean
---@field owner? string a member's class
---@field key? string a member's name within its class
---@field members? Topic[] of the values that this describes, inherited ones included
---@field parents? string[] the classes that it inherits from
---@field children? Topic[] the names inside this one
---@field related? Topic[] the metrics of `distance`

---@class Catalogue
---@field roots Topic[] the public names
---@field list Topic[] every topic
---@field by_name table<string, Topic>
---@field by_value table<any, Topic>
---@field classes table<string, Topic>
---@field plugins integer how many were loaded when it was made

local topics = {}

---@param t table
---@return string[] names its string keys, sorted, without those that start with _
function topics.sorted_keys(t)
  local keys = {}
  for key in next, t do
    if type(key) == "string" and key:find("^%a[%w_]*$") then keys[#keys + 1] = key end
  end
  table.sort(keys)
  return keys
end

---@param value any
---@return function?
local function function_of(value)
  if type(value) == "function" then return value end
  local metatable = type(value) == "table" and debug.getmetatable(value)
  return metatable and rawget(metatable, "__call") or nil
end

-- A table of options may be left out if each of them may.
---@param fields Parameter[]?
---@return boolean
local function all_optional(fields)
  for _, field in ipairs(fields or {}) do
    if not field.optional then return false end
  end
  return fields ~= nil
end

--- The topic of anything callable, or nil.
---@param value any
---@param name string
---@return Topic?
function topics.of_callable(value, name)
  local f = function_of(value)
  local topic = f and (core.declaration(value) or comments.of_function(f) or {})
  if not topic then return nil end
  topic.name, topic.kind = name, topic.kind or "function"
  topic.returns = topic.returns and topic.returns:gsub("polya%.", ""):gsub("Frame", "frame")
  for _, param in ipairs(topic.params or {}) do
    param.optional = param.optional or param.accepts and all_optional(param.fields)
  end
  if topic.kind == "family" then
    topic.makes = topic
    topic.params = { { name = "parameters", help = "", fields = topic.params } }
  end
  return topic
end

---@param topic Topic
---@param owner string
---@param key string
---@return Topic
local function as_member(topic, owner, key)
  if topic.kind == "property" then topic.params = nil else topic.kind = "method" end
  topic.owner, topic.key = owner, key
  topic.name = owner .. (topic.kind == "property" and "." or ":") .. key
  return topic
end

--- The topics of the functions in a table of Lua methods.
---@param methods table<string, any>
---@param owner string
---@return Topic[]
function topics.of_methods(methods, owner)
  local list = {}
  for _, key in ipairs(topics.sorted_keys(methods)) do
    local topic = topics.of_callable(methods[key], key)
    if topic and not topic.private_to_us then list[#list + 1] = as_member(topic, owner, key) end
  end
  return list
end

---@param catalogue Catalogue
---@param topic Topic
---@return Topic topic the one already listed under that name, if there is one
local function add(catalogue, topic)
  if not catalogue.by_name[topic.name] then
    catalogue.by_name[topic.name] = topic
    table.insert(catalogue.list, topic)
  end
  return catalogue.by_name[topic.name]
end

---@param catalogue Catalogue
---@param value any
---@param name string
---@return Topic?
local function add_name(catalogue, value, name)
  local topic = topics.of_callable(value, name)
  if type(value) == "table" and not (topic and topic.summary) then
    local written = comments.of_module(name) or {}
    written.name, written.kind = name, topic and "function" or "namespace"
    written.returns = topic and topic.returns
    written.params = topic and (#(written.params or {}) > 0 and written or topic).params
    topic = written
  end
  if not topic or topic.private_to_us then return nil end
  catalogue.by_value[value], topic.children = add(catalogue, topic), {}
  for _, key in ipairs(type(value) == "table" and topics.sorted_keys(value) or {}) do
    if function_of(value[key]) then
      table.insert(topic.children, add_name(catalogue, value[key], name .. "." .. key) or nil)
    end
  end
  return topic
end

-- A class shares the topic of the public name that makes its values, if there is one.
---@param catalogue Catalogue
---@param name string
---@param declared? table
---@return Topic
local function class_named(catalogue, name, declared)
  local doc = declared or {}
  local class = add(catalogue, { name = name, kind = "class" })
  if not class.summary then
    class.summary, class.details = doc.summary, doc.details
    class.formula, class.example = doc.formula, doc.example
  end
  class.members, class.parents = class.members or {}, class.parents or {}
  catalogue.classes[name] = class
  if class.kind == "function" then class.makes = class end
  return class
end

---@param class Topic
---@param member Topic
local function add_member(class, member)
  for _, present in ipairs(class.members) do
    if present.key == member.key then return end
  end
  table.insert(class.members, member)
end

-- Each member is listed with the class that has it, and with the one that defines it.
---@param catalogue Catalogue
---@param declared table a type or a family, from C
local function add_class(catalogue, declared)
  local class = class_named(catalogue, declared.name, declared)
  class.parents = { table.unpack(declared.interfaces) }
  if declared.kind == "family" then table.insert(class.parents, "model") end
  local members = {}
  for _, method in ipairs(declared.methods) do
    if not method.name:find("^_") then
      members[#members + 1] = as_member(method, method.owner, method.name)
    end
  end
  for _, owner in ipairs({ declared.name, table.unpack(class.parents) }) do
    class_named(catalogue, owner)
    local in_lua = topics.of_methods(core.lua_methods()[owner] or {}, owner)
    table.move(in_lua, 1, #in_lua, #members + 1, members)
  end
  for _, member in ipairs(members) do
    member = add(catalogue, member)
    add_member(class, member)
    add_member(catalogue.classes[member.owner], member)
  end
end

-- Metrics that share a name, each for its own kind of value, get a topic each.
---@param catalogue Catalogue
---@param metric table
local function add_metric(catalogue, metric)
  local distance = catalogue.by_name.distance
  metric.key, metric.name = metric.name, ('"%s" between %s'):format(metric.name, metric.between)
  distance.related = distance.related or {}
  table.insert(distance.related, add(catalogue, metric))
end

---@param catalogue Catalogue
---@param plugin table
local function add_plugin(catalogue, plugin)
  local namesake = catalogue.by_name[plugin.name]
  if namesake and namesake.kind == "namespace" then
    namesake.summary = namesake.summary or plugin.summary
  end
  for _, declared in ipairs(plugin.types) do add_class(catalogue, declared) end
  for _, declared in ipairs(plugin.families) do add_class(catalogue, declared) end
  for _, metric in ipairs(plugin.metrics) do add_metric(catalogue, metric) end
end

---@param catalogue Catalogue
---@param name string
---@param methods table<string, function>
---@return Topic
local function add_lua_class(catalogue, name, methods)
  local class = class_named(catalogue, name)
  for _, member in ipairs(topics.of_methods(methods, name)) do
    add_member(class, add(catalogue, member))
  end
  return class
end

-- The frame that a study NAME returns has the further methods of polya.frames.NAME.
---@param catalogue Catalogue
local function add_frames(catalogue)
  local empty = require "polya.frame" {}
  local frame = add_lua_class(catalogue, "frame", getmetatable(empty).__methods)
  for _, topic in ipairs({ table.unpack(catalogue.list) }) do
    local kind = topic.key or topic.name
    if package.searchpath(kind, core.home .. "/share/polya/lua/polya/frames/?.lua") then
      local class = add_lua_class(catalogue, kind, require("polya.frames." .. kind))
      class.parents, topic.returns, topic.makes = { "frame" }, "frame", class
      class.summary = class.summary or ("The frame that `%s` returns."):format(topic.name)
      for _, member in ipairs(frame.members) do add_member(class, member) end
    end
  end
end

-- An interface has no text of its own, so it is described by what implements it.
---@param catalogue Catalogue
local function describe_interfaces(catalogue)
  local heirs = {}
  for _, topic in ipairs(catalogue.list) do
    for _, parent in ipairs(topic.parents or {}) do
      heirs[parent] = (heirs[parent] and heirs[parent] .. ", `" or "`") .. topic.name .. "`"
    end
  end
  for name, listed in pairs(heirs) do
    local class = catalogue.classes[name]
    class.summary = class.summary or ("The methods shared by %s."):format(listed)
  end
end

---@type Catalogue?
local current

--- Made at first use, and again once another plugin has loaded.
---@return Catalogue
function topics.catalogue()
  if current and current.plugins == core.plugin_count() then return current end
  local plugins, public = core.plugins(), package.loaded.polya
  ---@type Catalogue
  local catalogue = {
    roots = {}, list = {}, by_name = {}, by_value = {}, classes = {}, plugins = #plugins,
  }
  for _, key in ipairs(topics.sorted_keys(public)) do
    local name = qualified[key] and "polya." .. key or key
    table.insert(catalogue.roots, add_name(catalogue, public[key], name) or nil)
  end
  table.sort(catalogue.roots, function(a, b)
    return a.name:gsub("^polya%.", "~") < b.name:gsub("^polya%.", "~")
  end)
  for _, plugin in ipairs(plugins) do add_plugin(catalogue, plugin) end
  add_frames(catalogue)
  describe_interfaces(catalogue)
  current = catalogue
  return catalogue
end

--- The class of a model, a law, an array and the like; otherwise nil.
---@param value any
---@return Topic?
function topics.class_of(value)
  if require("polya.frame").is(value) then
    local classes = topics.catalogue().classes
    return classes[getmetatable(value).__state(value).kind] or classes.frame
  end
  local declared = type(value) == "userdata" and core.declaration(value)
  return declared and topics.catalogue().classes[declared.name] or nil
end

--- The topic of a value that is itself a public name, such as `law` or `ngg`.
---@param value any
---@return Topic?
function topics.of_name_value(value)
  if type(value) ~= "function" and type(value) ~= "table" then return nil end
  return topics.catalogue().by_value[value]
end

return topics
