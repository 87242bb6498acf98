-- Users' text made fit to show: without control characters, and cut or padded to a width.
local core = require "polya.core"

local words = {}

local WIDEST_PROSE = 100

---Valid UTF-8 on one line, which cannot steer a terminal or end a gnuplot command.
---@param value any
---@return string
function words.plain(value)
  local text = tostring(value):gsub("[\0-\31\127]", " "):gsub("\194[\128-\159]", " ")
  while true do
    local valid, fault = utf8.len(text)
    if valid then return text end
    text = text:sub(1, fault - 1) .. "?" .. text:sub(fault + 1)
  end
end

---@param text string plain
---@param width integer
---@return string
function words.shorten(text, width)
  if core.text_width(text) <= width then return text end
  local length = width
  repeat
    length = length - 1
    text = text:sub(1, (utf8.offset(text, length + 1) or 0) - 1)
  until length <= 0 or core.text_width(text) < width
  return text .. "…"
end

---@param text string
---@param width integer
---@param to_right? boolean
---@return string
function words.pad(text, width, to_right)
  local gap = (" "):rep(width - core.text_width(text))
  return to_right and gap .. text or text .. gap
end

---The width for prose on standard output.
---@return integer
function words.columns()
  return math.min(core.terminal_columns("stdout") or WIDEST_PROSE, WIDEST_PROSE)
end

---@param text string
---@param width integer
---@return string
function words.wrap(text, width)
  local lines = {}
  for line in tostring(text):gmatch("[^\n]+") do
    table.insert(lines, require("polya.prompt.style").wrap(words.plain(line), width, ""))
  end
  return table.concat(lines, "\n")
end

return words
