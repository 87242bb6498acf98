-- Lays out help for the terminal, and words the parts that the reference and the stubs share.
local style = require "polya.prompt.style"

local render = {}

--- How a topic is written in code: `ngg{alpha, sigma [, base]}`.
---@param topic Topic
---@return string
function render.usage(topic)
  if not topic.params then return topic.name end
  local params, open, close = topic.params --[[@as Parameter[] ]], "(", ")"
  if #params == 1 and params[1].fields and not params[1].optional then
    params, open, close = params[1].fields or {}, "{", "}"
  end
  local required, optional = {}, {}
  for _, param in ipairs(params) do
    if not param.optional and open == "(" then -- a later position needs the earlier ones
      table.move(optional, 1, #optional, #required + 1, required)
      optional = {}
    end
    table.insert(param.optional and optional or required, param.name)
  end
  local list = table.concat(required, ", ")
  if #optional > 0 then
    list = list .. (#required > 0 and " [, " or "[") .. table.concat(optional, ", ") .. "]"
  end
  return topic.name .. open .. list .. close
end

--- What a parameter means and allows.
---@param param Parameter
---@return string
function render.meaning(param)
  local allowed = param.allowed or param.type
  if param.fields then allowed = nil end
  if allowed == "any" or allowed == "any value" or allowed == param.help then allowed = nil end
  local limits = { allowed }
  if param.default ~= nil then
    local format = ({ string = "%q", number = "%.10g" })[type(param.default)] or "%s"
    limits[#limits + 1] = "default " .. format:format(param.default)
  end
  local help, said = param.help or "", table.concat(limits, "; ")
  return (help == "" or said == "") and help .. said or ("%s (%s)"):format(help, said)
end

--- Each parameter and each option, with its meaning.
---@param params Parameter[]
---@return [string, string][]
function render.parameter_rows(params)
  local rows = {}
  local function add(list, prefix)
    for _, param in ipairs(list) do
      if not param.fields or param.may_be_other and param.help ~= "" then
        rows[#rows + 1] = { prefix .. param.name, render.meaning(param) }
      end
      local name = param.name == "..." and "options" or param.name
      add(param.fields or {}, (#params == 1 and list == params) and "" or prefix .. name .. ".")
    end
  end
  add(params, "")
  return rows
end

--- A member's name without its owner: `:update`, `.k`.
---@param topic Topic
---@return string
function render.short_name(topic)
  return topic.owner and topic.name:match("[.:][%w_]+$") or topic.name
end

--- Names with their summaries.
---@param list Topic[]
---@param look Style
---@param name_of? fun(topic: Topic): string
---@return string
function render.index(list, look, name_of)
  local rows = {}
  for i, topic in ipairs(list) do
    rows[i] = { look:paint("name", name_of and name_of(topic) or topic.name), topic.summary or "" }
  end
  return style.definitions(rows, math.min(look.columns, 110))
end

---@param text string
---@return string
local function indent(text)
  return (text:gsub("\n+$", ""):gsub("[^\n]+", "  %0"))
end

---@param text string
---@param look Style
---@return string
local function prose(text, look)
  return (text:gsub("`([^`\n]+)`", function(code)
    return look.colour and look:paint("name", code) or nil
  end):gsub("[^\n]+", function(line)
    return style.wrap(line, math.min(look.columns, 100), "  " .. line:match("^ *"))
  end))
end

---@param params Parameter[]?
---@param look Style
---@return string
local function parameters(params, look)
  local rows = render.parameter_rows(params or {})
  for _, row in ipairs(rows) do row[1] = look:paint("name", row[1]) end
  return style.definitions(rows, math.min(look.columns, 100))
end

---@param list Topic[]
---@param look Style
---@return string
local function names_only(list, look)
  local names = {}
  for i, topic in ipairs(list) do names[i] = look:paint("name", topic.name:match("[.:][%w_]+$")) end
  return #names > 0 and style.fill(names, math.min(look.columns, 100), "  ") or ""
end

-- The verbs that all models or all frames share are only named, so that a page fits a screen.
---@param topic Topic
---@return Topic[] particular
---@return Topic[] common
local function split_members(topic)
  local particular, common = {}, {}
  for _, member in ipairs(topic.members or {}) do
    local shared = member.owner == "model" or member.owner == "frame"
    table.insert(shared and member.owner ~= topic.name and common or particular, member)
  end
  return particular, common
end

--- What the prompt says of a name that is typed without being called.
---@param topic Topic
---@param look Style
---@return string
function render.brief(topic, look)
  local more = look:paint("faint", ("   ?%s for more"):format(topic.name))
  local lines = { look:paint("strong", render.usage(topic)) .. more }
  lines[2] = prose(topic.summary or "", look)
  if topic.kind == "namespace" then lines[3] = names_only(topic.children, look) end
  return table.concat(lines, "\n")
end

---@param topic Topic
---@param look Style
---@return string
function render.page(topic, look)
  local result = topic.returns and look:paint("faint", "  -> " .. topic.returns) or ""
  local parts = { look:paint("strong", render.usage(topic)) .. result }
  local function add(heading, body)
    if not body or body == "" then return end
    parts[#parts + 1] = (heading and look:paint("strong", heading) .. "\n" or "") .. body
  end
  add(nil, prose(topic.summary or "No help is written for this.", look))
  add(nil, topic.formula and indent(indent(topic.formula)))
  add(nil, topic.details and prose(topic.details, look))
  add("Parameters", parameters(topic.params, look))
  add("What update, observe and fit take", parameters(topic.data, look))
  local particular, common = split_members(topic)
  add("Methods and fields", render.index(particular, look, render.short_name))
  local kind = common[1] and common[1].owner
  add(("As other %ss (?%s)"):format(kind, kind), names_only(common, look))
  add("Contents", render.index(topic.children or {}, look))
  add("Metrics", render.index(topic.related or {}, look))
  add("Example", topic.example and look:highlight(indent(topic.example)))
  return table.concat(parts, "\n\n")
end

--- Plain text as Markdown; what is between backquotes is already code.
---@param text string
---@return string
function render.escape(text)
  return ((text .. "``"):gsub("([^`]*)(`[^`]*`)", function(plain, code)
    return plain:gsub("[*<\\]", "\\%0"):gsub("%f[%w_]_", "\\_") .. code
  end):gsub("``$", ""))
end

--- Plain text as a cell of a Markdown table.
---@param text string
---@return string
function render.cell(text)
  return (render.escape(text):gsub("|", "\\|"))
end

---@param params Parameter[]?
---@param heading string
---@return string?
local function markdown_table(params, heading)
  local lines = { ("| %s | meaning |\n| --- | --- |"):format(heading) }
  for _, row in ipairs(render.parameter_rows(params or {})) do
    lines[#lines + 1] = ("| `%s` | %s |"):format(row[1], render.cell(row[2]))
  end
  return #lines > 1 and table.concat(lines, "\n") or nil
end

--- A topic's text, without its name or its members.
---@param topic Topic
---@param with_parameters boolean
---@return string
function render.markdown(topic, with_parameters)
  local parts = {}
  local function add(part) parts[#parts + 1] = part or nil end
  add(topic.summary and render.escape(topic.summary))
  add(topic.formula and "```\n" .. topic.formula .. "\n```")
  add(topic.details and render.escape(topic.details))
  add(with_parameters and markdown_table(topic.params, "parameter"))
  add(with_parameters and markdown_table(topic.data, "`update` takes"))
  add(topic.example and "```lua\n" .. topic.example:gsub("\n+$", "") .. "\n```")
  return table.concat(parts, "\n\n")
end

return render
