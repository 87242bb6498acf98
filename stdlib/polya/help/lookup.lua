-- Finds what `help` was asked about, and words the answer.
local core = require "polya.core"
local members = require "polya.help.members"
local render = require "polya.help.render"
local scope = require "polya.prompt.scope"
local style = require "polya.prompt.style"
local topics = require "polya.help.topics"

local FIRST_STEPS = [[
  local genes = {"a", "b", "a", "c", "a", "d"}
  local a, b = dp{alpha = 2}, ngg{alpha = 2, sigma = 0.5}
  distance(a:update(genes), b:update(genes))
  compare({dp = a, ngg = b}, genes)]]

local LUA_MANUAL = "It may be Lua's own: see https://www.lua.org/manual/5.4/"

---@param topic Topic
---@return boolean
local function makes_models(topic)
  for _, child in ipairs(topic.children or {}) do
    if child.kind == "family" then return true end
  end
  return topic.kind == "family"
end

---@param look Style
---@return string
local function overview(look)
  local models, others = {}, {}
  for _, topic in ipairs(topics.catalogue().roots) do
    table.insert(makes_models(topic) and models or others, topic)
  end
  return table.concat({
    ("polya %s: Lua 5.4 for Bayesian nonparametrics."):format(core.version),
    look:paint("strong", "Models") .. "\n" .. render.index(models, look),
    look:paint("strong", "Data, distances and studies") .. "\n" .. render.index(others, look),
    look:paint("strong", "To begin") .. "\n" .. look:highlight(FIRST_STEPS),
    "?name explains a name, a variable or a method, ?model lists what all models do,\n"
      .. "and ?word searches. Tab completes. `polya --run` lists the ready-made jobs.",
  }, "\n\n")
end

---@param value any
---@param name string
---@return Topic?
local function topic_of_value(value, name)
  local topic = topics.of_name_value(value) or topics.class_of(value)
  if topic then return topic end
  local declared = type(value) == "function" and core.declaration(value)
  if declared and declared.owner then
    return topics.catalogue().by_name[declared.owner .. ":" .. declared.name]
  end
  return topics.of_callable(value, name)
end

---@param value any
---@param name string
---@param look Style
---@return string
local function about_value(value, name, look)
  local topic = topic_of_value(value, name)
  if topic and not topic.params and not topic.members and topic.kind == "function" then
    return ("%s is a C function with no help. %s"):format(name, LUA_MANUAL)
  end
  if topic then
    local summary = topics.class_of(value) and tostring(value):match("[^\n]*") .. "\n\n" or ""
    return summary .. render.page(topic, look)
  end
  local keys = type(value) == "table" and topics.sorted_keys(members.of(value)) or {}
  local text = ("%s is a Lua %s"):format(name, type(value))
  return #keys > 0 and text .. ", with:\n" .. style.fill(keys, look.columns, "  ") or text .. "."
end

-- "m:update", where m is a variable, a family or a class.
---@param text string
---@param variables table<string, any>
---@return Topic?
local function member_topic(text, variables)
  local path, key = text:match("^([%w_.]+)[.:]([%w_]+)$")
  if not path then return nil end
  local owner = topics.class_of(members.resolve(variables, path))
    or topics.catalogue().by_name[path]
  for _, member in ipairs(owner and owner.members or {}) do
    if member.key == key then return member end
  end
  local is_parameter = owner and members.of_class(owner)[key]
  return is_parameter and owner or nil
end

---@param keep fun(topic: Topic): any
---@return Topic[]
local function topics_where(keep)
  local found = {}
  for _, topic in ipairs(topics.catalogue().list) do
    if keep(topic) then found[#found + 1] = topic end
  end
  return found
end

---@param text string
---@param look Style
---@return string
local function search(text, look)
  local key, names = text:match("[%w_]*$"), {}
  local named = topics_where(function(topic)
    names[#names + 1] = topic.name:match("[%w_]+$")
    return (topic.key or topic.name:match("[%w_]+$")) == key
  end)
  if #named == 1 or #named > 1 and named[1].kind == "metric" then
    local pages = {}
    for i, topic in ipairs(named) do pages[i] = render.page(topic, look) end
    return table.concat(pages, "\n\n")
  end
  if #named > 1 then return "Ask for one of these:\n" .. render.index(named, look) end
  local mentions = topics_where(function(topic)
    local words = table.concat({ topic.name, topic.summary or "", topic.details or "" }, " ")
    return words:lower():find(text:lower(), 1, true)
  end)
  if #mentions > 0 then
    return ("These mention '%s':\n%s"):format(text, render.index(mentions, look))
  end
  local nearest = core.nearest(key, names)
  return ("There is no help for '%s'%s"):format(text,
    nearest and ("; did you mean '%s'?"):format(nearest) or ". help() lists every name.")
end

---@param text string
---@param look Style
---@return string
local function about_name(text, look)
  text = text:match("^%s*(.-)[%s(){}]*$")
  local variables = scope:variables()
  local topic = topics.catalogue().by_name[text] or member_topic(text, variables)
  if topic then return render.page(topic, look) end
  local value = members.resolve(variables, (text:gsub(":", ".")))
  if value ~= nil then return about_value(value, text, look) end
  return search(text, look)
end

--- The text that help(subject) prints.
---@param subject any
---@return string
return function(subject)
  local look = style.of("stdout")
  if subject == nil or subject == "" or subject == "polya" or subject == package.loaded.polya then
    return overview(look)
  end
  if type(subject) == "string" then return about_name(subject, look) end
  return about_value(subject, "this", look)
end
