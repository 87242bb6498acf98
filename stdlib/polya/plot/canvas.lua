-- A grid of Braille characters, each of 2 by 4 dots. Positions are shares of it, from bottom left.
local canvas = {}

local BRAILLE = 0x2800
local DOTS = { [0] = { [0] = 0x40, 0x04, 0x02, 0x01 }, { [0] = 0x80, 0x20, 0x10, 0x08 } }

---@class Canvas
---@field columns integer
---@field rows integer
---@field dots table<integer, integer> by cell
---@field glyphs table<integer, string> shown in place of a cell's dots
---@field fills table<integer, string> shown where a cell has neither
---@field inks table<integer, string> a cell's colour, as an SGR parameter
---@field papers table<integer, string> its background
---@field ink? string of what is drawn next
---@field travelled number dots along the current line, for its dashes
local Canvas = {}
Canvas.__index = Canvas

---@param columns integer
---@param rows integer
---@return Canvas
function canvas.new(columns, rows)
  return setmetatable({
    columns = columns, rows = rows, travelled = 0,
    dots = {}, glyphs = {}, fills = {}, inks = {}, papers = {},
  }, Canvas)
end

---@param share number
---@param count integer
---@return integer index from 0
local function index_of(share, count)
  return math.max(0, math.min(count - 1, math.floor(share * count)))
end
canvas.index_of = index_of

---@param share number
---@return boolean
local function is_inside(share)
  return share >= -1e-9 and share <= 1 + 1e-9
end

---@param x number
---@param y number
---@return integer
function Canvas:cell(x, y)
  return index_of(y, self.rows) * self.columns + index_of(x, self.columns)
end

---@param x number
---@param y number
---@param glyph? string
function Canvas:dot(x, y, glyph)
  if not (is_inside(x) and is_inside(y)) then return end
  local cell = self:cell(x, y)
  local bit = DOTS[index_of(x, 2 * self.columns) % 2][index_of(y, 4 * self.rows) % 4]
  self.dots[cell], self.inks[cell] = (self.dots[cell] or 0) | bit, self.ink
  self.glyphs[cell] = glyph or self.glyphs[cell]
end

---Narrows the part of a segment that is drawn to where one coordinate is inside (Liang-Barsky).
---@param from number
---@param to number
---@param enter number
---@param leave number
---@return number, number
local function clip(from, to, enter, leave)
  if from == to then return enter, is_inside(from) and leave or -1 end
  local at_zero, at_one = -from / (to - from), (1 - from) / (to - from)
  return math.max(enter, math.min(at_zero, at_one)), math.min(leave, math.max(at_zero, at_one))
end

---@param x0 number
---@param y0 number
---@param x1 number
---@param y1 number
---@param dashed? boolean
function Canvas:segment(x0, y0, x1, y1, dashed)
  if (x0 + y0 + x1 + y1) * 0 ~= 0 then return end
  local enter, leave = clip(y0, y1, clip(x0, x1, 0, 1))
  if enter > leave then return end
  local length = (leave - enter)
    * math.max(2 * self.columns * math.abs(x1 - x0), 4 * self.rows * math.abs(y1 - y0))
  local steps = math.max(1, math.ceil(length))
  for step = 0, steps do
    local t = enter + (leave - enter) * step / steps
    if not dashed or (self.travelled + length * step / steps) % 6 < 3 then
      self:dot(x0 + t * (x1 - x0), y0 + t * (y1 - y0))
    end
  end
  self.travelled = self.travelled + length
end

---Shades the cells of one column between two heights, behind any dots.
---@param x number
---@param low number
---@param high number
---@param fill string
function Canvas:shade(x, low, high, fill)
  if not (is_inside(x) and low <= high and high >= 0 and low <= 1) then return end
  for row = index_of(low, self.rows), index_of(high, self.rows) do
    local cell = row * self.columns + index_of(x, self.columns)
    self.fills[cell], self.inks[cell] = fill, self.dots[cell] and self.inks[cell] or self.ink
  end
end

---@param text string
---@param sgr? string
---@return string
function canvas.paint(text, sgr)
  return sgr and "\27[" .. sgr .. "m" .. text .. "\27[0m" or text
end

---@param row integer from 0 at the bottom
---@return string
function Canvas:line(row)
  local characters = {}
  for cell = row * self.columns, (row + 1) * self.columns - 1 do
    local dots, ink, paper = self.dots[cell], self.inks[cell], self.papers[cell]
    local character = self.glyphs[cell] or dots and utf8.char(BRAILLE + dots) or self.fills[cell]
    table.insert(characters, canvas.paint(character or " ", paper and paper .. ";97" or ink))
  end
  return table.concat(characters)
end

return canvas
