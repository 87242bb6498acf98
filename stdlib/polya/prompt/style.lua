-- Colour and the width of text, for one output stream.
local core = require "polya.core"
local lexer = require "polya.prompt.lexer"

local codes = {
  strong = "1", faint = "2", error = "1;31", prompt = "1;34",
  string = "32", number = "33", keyword = "35", name = "36",
}
local token_roles = { comment = "faint", string = "string", number = "number", keyword = "keyword" }

---@class Style
---@field colour boolean
---@field columns integer
local Style = {}
Style.__index = Style

---@param role string
---@param text string
---@return string
function Style:paint(role, text)
  if not self.colour or not codes[role] then return text end
  return "\27[" .. codes[role] .. "m" .. text .. "\27[0m"
end

---@param code string
---@return string
function Style:highlight(code)
  if not self.colour then return code end
  local parts = {}
  for i, token in ipairs(lexer.tokens(code)) do
    parts[i] = self:paint(token_roles[token.kind], token.text)
  end
  return table.concat(parts)
end

local style = {}

--- Colour only on a terminal that has it, and never with NO_COLOR set (see no-color.org).
---@param stream "stdout"|"stderr"
---@return Style
function style.of(stream)
  local columns = core.terminal_columns(stream)
  local wanted = (os.getenv("NO_COLOR") or "") == "" and os.getenv("TERM") ~= "dumb"
  return setmetatable({ colour = columns ~= nil and wanted, columns = columns or 80 }, Style)
end

--- The columns that text takes, colour aside.
---@param text string
---@return integer
function style.width(text)
  local bare = text:gsub("\27%[[%d;]*m", "")
  return utf8.len(bare) or #bare
end

--- Fills lines with words, which may themselves hold spaces.
---@param words string[]
---@param columns integer
---@param lead string starts the first line; the others are indented as far
---@return string
function style.fill(words, columns, lead)
  local indent = style.width(lead)
  local parts, used = { lead }, indent
  for i, word in ipairs(words) do
    local width = style.width(word)
    if i > 1 and used + 1 + width >= columns then
      parts[#parts + 1], used = "\n" .. (" "):rep(indent), indent
    elseif i > 1 then
      parts[#parts + 1], used = " ", used + 1
    end
    parts[#parts + 1], used = word, used + width
  end
  return table.concat(parts)
end

---@param text string
---@param columns integer
---@param lead string as for `fill`
---@return string
function style.wrap(text, columns, lead)
  local words = {}
  for word in text:gmatch("[^ \n]+") do words[#words + 1] = word end
  return style.fill(words, columns, lead)
end

--- Lays out names, each with its text beside it, or beneath if the name is long.
---@param rows [string, string][]
---@param columns integer
---@return string
function style.definitions(rows, columns)
  local widest, lines = 0, {}
  for _, row in ipairs(rows) do
    if style.width(row[1]) <= columns // 3 then widest = math.max(widest, style.width(row[1])) end
  end
  for _, row in ipairs(rows) do
    local gap, lead = widest - style.width(row[1]), "  " .. row[1]
    if gap < 0 then lines[#lines + 1], lead, gap = lead, "  ", widest end
    lines[#lines + 1] = style.wrap(row[2], columns, lead .. (" "):rep(gap + 2)):gsub(" +$", "")
  end
  return table.concat(lines, "\n")
end

return style
