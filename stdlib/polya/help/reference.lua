-- Writes docs/reference.md from the text that `help` shows.
local render = require "polya.help.render"
local topics = require "polya.help.topics"

local INTRODUCTION = [[
# Reference

Every public name, as `help` shows it. `make reference` writes this page from the text beside the
code, so make changes there.]]

---@param topic Topic
---@return string
local function anchor(topic)
  return (topic.name:gsub("[^%w_]+", "-"):gsub("^%-", ""))
end

---@param topic Topic
---@return string
local function link(topic)
  return ("[`%s`](#%s)"):format(topic.name, anchor(topic))
end

---@param parts string[]
---@param topic Topic
---@param heading string
local function add_entry(parts, topic, heading)
  local result = topic.returns and " → " .. render.escape(topic.returns) or ""
  table.insert(parts, ('<a id="%s"></a>\n%s `%s`%s'):format(anchor(topic), heading,
    render.usage(topic), result))
  table.insert(parts, render.markdown(topic, true))
  local parents = {}
  for _, name in ipairs(topic.parents or {}) do
    local parent = topics.catalogue().classes[name]
    if #parent.members > 0 then parents[#parents + 1] = link(parent) end
  end
  if #parents > 0 then
    table.insert(parts, "Has the methods of " .. table.concat(parents, " and ") .. ".")
  end
  for _, member in ipairs(topic.members or {}) do
    if member.owner == topic.name then add_entry(parts, member, "####") end
  end
  for _, list in ipairs({ topic.children or {}, topic.related or {} }) do
    for _, inner in ipairs(list) do add_entry(parts, inner, "###") end
  end
end

-- The public names, then the kinds of value that have no name of their own.
---@return Topic[]
local function chapters()
  local catalogue, classes = topics.catalogue(), {}
  for _, topic in ipairs(catalogue.list) do
    local has_own = false
    for _, member in ipairs(topic.kind == "class" and topic.members or {}) do
      has_own = has_own or member.owner == topic.name
    end
    if has_own then classes[#classes + 1] = topic end
  end
  table.sort(classes, function(a, b) return a.name < b.name end)
  local list = { table.unpack(catalogue.roots) }
  return table.move(classes, 1, #classes, #list + 1, list)
end

---@return string
return function()
  local index, parts = { "| name | what it is |\n| --- | --- |" }, { INTRODUCTION, "" }
  for _, topic in ipairs(chapters()) do
    index[#index + 1] = ("| %s | %s |"):format(link(topic), render.cell(topic.summary or ""))
    add_entry(parts, topic, "##")
  end
  parts[2] = table.concat(index, "\n")
  return table.concat(parts, "\n\n"):gsub("\n\n\n+", "\n\n") .. "\n"
end
