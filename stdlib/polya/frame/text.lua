-- A frame's cells as text, and the table that `print` shows.
local core = require "polya.core"
local words = require "polya.words"

local text = {}

local MOST_ROWS, END_ROWS, WIDEST_CELL, PIPE_WIDTH = 60, 8, 40, 160

---The decimals that show the largest number to 5 digits and the smallest to 3, or fewer if all end
---sooner; nil if the numbers span too many powers of ten for that.
---@param numbers number[]
---@return integer?
local function common_decimals(numbers)
  local low, high = math.huge, 0
  for _, x in ipairs(numbers) do
    if x ~= 0 then low, high = math.min(low, math.abs(x)), math.max(high, math.abs(x)) end
  end
  if high == 0 then return 0 end
  if high >= 1e15 then return nil end
  local most = math.max(4 - math.floor(math.log(high, 10)), 2 - math.floor(math.log(low, 10)), 2)
  for decimals = 0, math.min(most, 7) do
    local exact = true
    for _, x in ipairs(numbers) do
      exact = exact and tonumber(("%." .. decimals .. "f"):format(x)) == x
    end
    if exact or decimals == most then return decimals end
  end
  return nil
end

---The cells of a column in these rows. A missing value is blank.
---@param column table an entry of a frame's spec
---@param rows integer[]
---@return string[]
function text.cells(column, rows)
  local values, finite, cells = column[2], {}, {}
  for _, i in ipairs(rows) do
    if type(values[i]) == "number" and values[i] * 0 == 0 then table.insert(finite, values[i]) end
  end
  local decimals = common_decimals(finite)
  local format = column.format or decimals and "%." .. decimals .. "f" or "%.4g"
  for k, i in ipairs(rows) do
    local value = values[i]
    if type(value) ~= "number" or value ~= value then
      cells[k] = type(value) == "string" and value or ""
    else
      cells[k] = value * 0 == 0 and format:format(value) or tostring(value)
    end
  end
  return cells
end

---All rows up to `most`, or else `at_ends` from each end.
---@param count integer
---@param most integer
---@param at_ends integer
---@return integer[]
function text.shown_rows(count, most, at_ends)
  local rows = {}
  for k = 1, count <= most and count or 2 * at_ends do
    rows[k] = (count <= most or k <= at_ends) and k or count - 2 * at_ends + k
  end
  return rows
end

---The header and the cells of a column, padded to one width.
---@param column table
---@param rows integer[]
---@return string[], integer
local function aligned(column, rows)
  local cells, width = text.cells(column, rows), 0
  table.insert(cells, 1, column[1])
  for k, cell in ipairs(cells) do
    cells[k] = words.shorten(words.plain(cell), WIDEST_CELL)
    width = math.max(width, core.text_width(cells[k]))
  end
  for k, cell in ipairs(cells) do
    cells[k] = words.pad(cell, width, core.type(column[2]) == "array")
  end
  return cells, width
end

---@param spec FrameSpec
---@param rows integer[]
---@return string[] lines
---@return string[] left_out the names of the columns that do not fit
local function grid(spec, rows)
  local room = spec.source and (core.terminal_columns("stdout") or PIPE_WIDTH) or math.huge
  local shown, left_out = {}, {}
  for j, column in ipairs(spec) do
    if room >= -2 then
      local cells, width = aligned(column, rows)
      room = room - width - 2
      shown[j] = (room >= -2 or j == 1) and cells or nil
    end
    if not shown[j] then table.insert(left_out, words.plain(column[1])) end
  end
  local lines = {}
  for k = 1, #rows + 1 do
    local cells = {}
    for j, column in ipairs(shown) do cells[j] = column[k] end
    lines[k] = table.concat(cells, "  "):gsub(" +$", "")
  end
  return lines, left_out
end

---What the reader of a file should know before using it.
---@param spec FrameSpec
---@return string[]
local function source_notes(spec)
  local notes, source = {}, spec.source
  if not source then return notes end
  if source.doubtful then
    notes[1] = ("Line %d is taken for the header, but could be data."):format(source.doubtful)
  end
  for _, column in ipairs(spec) do
    local missing = column[2]:missing()
    if #missing > 0 and #notes < END_ROWS then
      local note = "'%s' has %d missing, the first in row %d (line %d)."
      table.insert(notes, note:format(column[1], #missing, missing[1], source.lines[missing[1]]))
    end
    local odd = core.type(column[2]) == "labels" and core.try_numbers(column[2], source.decimal)
    if type(odd) == "number" and odd > #missing + END_ROWS and #notes < END_ROWS then
      local note = "'%s' is text, because line %d has '%s'."
      table.insert(notes, note:format(column[1], source.lines[odd], column[2][odd]))
    end
  end
  return notes
end

---@param spec FrameSpec
---@param most_rows? integer
---@return string
function text.render(spec, most_rows)
  if not spec[1] then return "frame with no columns" end
  local count, width = #spec[1][2], words.columns()
  local rows = text.shown_rows(count, most_rows or MOST_ROWS, END_ROWS)
  local lines, left_out = grid(spec, rows)
  if #rows < count then
    table.insert(lines, END_ROWS + 2, ("... %d more rows ..."):format(count - #rows))
  end
  if count == 0 then table.insert(lines, "(no rows)") end
  if spec.title then table.insert(lines, 1, words.wrap(spec.title, width)) end
  if left_out[1] then
    local more = ("... and %d more columns: %s"):format(#left_out, table.concat(left_out, ", "))
    table.insert(lines, words.shorten(more, width))
  end
  for _, notes in ipairs { spec.notes or {}, source_notes(spec) } do
    for _, note in ipairs(notes) do table.insert(lines, words.wrap(note, width)) end
  end
  return table.concat(lines, "\n")
end

return text
