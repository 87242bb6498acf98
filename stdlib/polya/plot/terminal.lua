-- Draws a scene with Unicode characters. Without colour, marks differ by their symbols.
local canvas = require "polya.plot.canvas"
local core = require "polya.core"
local floor_of = require("polya.plot.scene").floor
local style = require "polya.prompt.style"
local words = require "polya.words"

local terminal = {}

local INKS = { "34", "31", "32", "35", "33", "36", "94", "91", grey = "90" }
local SYMBOLS = { "●", "▲", "■", "◆", "○", "△", "□", "◇" }
local HEAT_PAPERS = { 53, 54, 60, 61, 67, 31, 30, 36, 35, 71, 77, 113, 149, 185, 226 }
local HEAT_SHADES = { " ", "·", "░", "▒", "▓", "█" }
local EIGHTHS = { "▏", "▎", "▍", "▌", "▋", "▊", "▉" }
local ROWS, ROWS_IN_PANELS, WIDEST, PIPE_WIDTH, SYMBOLS_ON_A_LINE = 16, 11, 100, 80, 5

---@class Page
---@field width integer
---@field rows integer of a panel's plotting area
---@field colour boolean

---@param page Page
---@param mark Mark
---@return string?
local function ink_of(page, mark)
  return page.colour and INKS[mark.color] or nil
end

---The symbol that tells a mark from the others, where colour cannot.
---@param page Page
---@param panel Panel
---@param mark Mark
---@return string?
local function symbol_of(page, panel, mark)
  if mark.shape == "points" and #mark.x <= 60 then return SYMBOLS[mark.color] or "•" end
  local lines = 0
  for _, other in ipairs(panel.legend) do
    if other.shape == "line" and other.color ~= "grey" then lines = lines + 1 end
  end
  local needs_one = not page.colour and mark.shape == "line" and mark.label and lines > 1
  return needs_one and SYMBOLS[mark.color] or nil
end

---@type table<string, fun(area: Canvas, mark: Mark, x: any, y: any, panel: Panel, symbol?: string)>
local draw = {}

function draw.line(area, mark, x, y, _, symbol)
  local next_symbol = ((tonumber(mark.color) or 0) * 0.382 % 1) / SYMBOLS_ON_A_LINE
  area.travelled = 0
  for i = 1, #x do
    area:segment(x[math.max(i - 1, 1)], y[math.max(i - 1, 1)], x[i], y[i], mark.dashed)
    if symbol and x[i] >= next_symbol and y[i] >= 0 and y[i] <= 1 then
      area:dot(x[i], y[i], symbol)
      next_symbol = x[i] + 1 / SYMBOLS_ON_A_LINE
    end
  end
end

function draw.points(area, _, x, y, _, symbol)
  for i = 1, #x do area:dot(x[i], y[i], symbol) end
end

function draw.stems(area, _, x, y, panel)
  for i = 1, #x do area:segment(x[i], panel.y:share(floor_of(panel)), x[i], y[i]) end
end

---Boxes that share the panel with other marks are only shaded, so that those show.
---@param panel Panel
---@return boolean
local function shades_boxes(panel)
  return #panel.marks > math.max(panel.bars, 1)
end

function draw.boxes(area, mark, x, y, panel)
  local half, floor = mark.width / (panel.x.high - panel.x.low) / 2, panel.y:share(floor_of(panel))
  for i = 1, #x do
    local is_drawn = y[i] ~= floor and (x[i] + y[i]) * 0 == 0
    local left, right = math.max(x[i] - half, 0), is_drawn and math.min(x[i] + half, 1) or -1
    for across = is_drawn and left or 0, right, 0.25 / area.columns do
      if shades_boxes(panel) then
        area:shade(across, math.min(floor, y[i]), math.max(floor, y[i]), "░")
      else
        area:segment(across, floor, across, y[i])
      end
    end
  end
end

function draw.band(area, mark, x, y, panel)
  local low = panel.y:share(mark.low)
  for i = 2, #x do
    local gap = math.abs(x[i] - x[i - 1])
    local steps = gap < 10 and math.ceil(2 * area.columns * gap) + 1 or 0
    for step = 1, steps do
      local function between(ends) return ends[i - 1] + (ends[i] - ends[i - 1]) * step / steps end
      area:shade(between(x), between(low), between(y), "░")
    end
  end
end

---@param scale any[]
---@param share number
---@return any
local function pick(scale, share)
  return scale[canvas.index_of(share, #scale) + 1]
end

---@param area Canvas
---@param page Page
---@param panel Panel
---@param mark Mark
local function draw_heat(area, page, panel, mark)
  for row = 0, area.rows - 1 do
    for column = 0, area.columns - 1 do
      local x, y = (column + 0.5) / area.columns, (row + 0.5) / area.rows
      local z = mark.z:share(mark.height_at(panel.x:at(x), panel.y:at(y)))
      if z * 0 == 0 and page.colour then
        area.papers[area:cell(x, y)] = "48;5;" .. pick(HEAT_PAPERS, z)
      elseif z * 0 == 0 then
        area.fills[area:cell(x, y)] = pick(HEAT_SHADES, z)
      end
    end
  end
end

---@param page Page
---@param panel Panel
---@param columns integer
---@return Canvas
local function draw_marks(page, panel, columns)
  local area = canvas.new(columns, page.rows)
  for _, mark in ipairs(panel.marks) do
    area.ink = ink_of(page, mark)
    if mark.shape == "heat" then
      draw_heat(area, page, panel, mark)
    else
      local x, y = panel.x:share(mark.x), panel.y:share(mark.y)
      draw[mark.shape](area, mark, x, y, panel, symbol_of(page, panel, mark))
    end
  end
  return area
end

---@param text string
---@param width integer
---@return string
local function centred(text, width)
  text = words.shorten(words.plain(text), width)
  return (" "):rep((width - core.text_width(text)) // 2) .. text
end

---The x axis, and beneath it the tick labels that have room.
---@param along Axis
---@param margin integer
---@param columns integer
---@return string, string
local function x_axis(along, margin, columns)
  local rule, labels = {}, ""
  for i = 1, columns do rule[i] = "─" end
  for _, tick in ipairs(along:ticks(math.max(2, columns // 9))) do
    local column, text = canvas.index_of(along:share(tick.at), columns) + 1, words.plain(tick.text)
    local width = core.text_width(text)
    local start = math.min(margin + column + 1 - width // 2, margin + columns + 2 - width)
    if start > core.text_width(labels) then
      rule[column], labels = "┬", words.pad(labels, start) .. text
    end
  end
  return (" "):rep(margin) .. " └" .. table.concat(rule), labels
end

---@param page Page
---@param heat Mark
---@return string
local function heat_key(page, heat)
  local swatches, z = {}, heat.z --[[@as Axis]]
  for i, step in ipairs(page.colour and HEAT_PAPERS or HEAT_SHADES) do
    swatches[i] = page.colour and canvas.paint(" ", "48;5;" .. step) or step .. step
  end
  local low, high = z.log and 10 ^ z.low or z.low, z.log and 10 ^ z.high or z.high
  local label = words.plain(z.label or "") .. (z.log and " (log scale)" or "")
  return ("%.3g ▕%s▏ %.3g  %s"):format(low, table.concat(swatches), high, label)
end

local SAMPLES = { line = "⠒⠒⠒", points = "⠂⠄⠁", stems = "⡆⡄⡇", boxes = "⣶⣿⣤", band = "░░░" }

---@param page Page
---@param panel Panel
---@param mark Mark
---@return string
local function sample_of(page, panel, mark)
  local symbol = symbol_of(page, panel, mark)
  if symbol then return (mark.shape == "line" and "⠒%s⠒" or " %s "):format(symbol) end
  if mark.shape == "boxes" and shades_boxes(panel) then return SAMPLES.band end
  return mark.dashed and "⠒ ⠒" or SAMPLES[mark.shape] or "   "
end

---@param lines string[]
---@param page Page
---@param panel Panel
local function add_legend(lines, page, panel)
  local room = 0
  for _, mark in ipairs(panel.legend) do
    local sample = canvas.paint(sample_of(page, panel, mark), ink_of(page, mark))
    local label = words.shorten(words.plain(mark.label), page.width - 8)
    local width = core.text_width(label) + 7
    if width > room then lines[#lines + 1], room = "", page.width end
    lines[#lines] = lines[#lines] .. "   " .. sample .. " " .. label
    room = room - width
  end
  if panel.heat then table.insert(lines, "   " .. heat_key(page, panel.heat)) end
end

---@param along Axis
---@return string?
local function caption(along)
  if not along.log then return along.label end
  return along.label and along.label .. " (log scale)" or "(log scale)"
end

---@param lines string[]
---@param page Page
---@param panel Panel
local function add_axes_and_marks(lines, page, panel)
  local labels, margin = {}, 0
  for _, tick in ipairs(panel.y:ticks(page.rows // 2 - 1)) do
    labels[canvas.index_of(panel.y:share(tick.at), page.rows)] = tick.text
    margin = math.max(margin, #tick.text)
  end
  local columns = math.max(10, page.width - margin - 3)
  local area = draw_marks(page, panel, columns)
  if caption(panel.y) then
    table.insert(lines, words.shorten(words.plain(caption(panel.y)), page.width))
  end
  for row = page.rows - 1, 0, -1 do
    local label = words.pad(labels[row] or "", margin, true) .. (labels[row] and " ┤" or " │")
    table.insert(lines, label .. area:line(row))
  end
  table.move({ x_axis(panel.x, margin, columns) }, 1, 2, #lines + 1, lines)
  if caption(panel.x) then
    table.insert(lines, (" "):rep(margin + 2) .. centred(caption(panel.x) or "", columns))
  end
end

---Named bars lie on their side, so that the names can be read.
---@param lines string[]
---@param page Page
---@param panel Panel
local function add_named_bars(lines, page, panel)
  local mark, names, margin = panel.marks[1], {}, 0
  for i, name in ipairs(panel.x.categories) do
    names[i] = words.shorten(words.plain(name), page.width // 3)
    margin = math.max(margin, core.text_width(names[i]))
  end
  if panel.y.label then table.insert(lines, (" "):rep(margin + 2) .. words.plain(panel.y.label)) end
  local longest, ink = 8 * (page.width - margin - 12), ink_of(page, mark)
  for i, y in ipairs(mark.y) do
    local eighths = y * 0 == 0 and canvas.index_of(panel.y:share(y), longest) or 0
    local bar = canvas.paint(("█"):rep(eighths // 8) .. (EIGHTHS[eighths % 8] or ""), ink)
    local value = y ~= y and "" or (y % 1 == 0 and "%.15g" or "%.3g"):format(y)
    table.insert(lines, ("%s │%s %s"):format(words.pad(names[mark.x[i]], margin, true), bar, value))
  end
end

---Panels go one below another.
---@param scene Scene
---@return string
function terminal.render(scene)
  local page = {
    width = math.max(24, math.min(core.terminal_columns("stdout") or PIPE_WIDTH, WIDEST)),
    rows = #scene.panels > 1 and ROWS_IN_PANELS or ROWS,
    colour = style.of("stdout").colour,
  }
  local lines = { scene.title and centred(scene.title, page.width) }
  for _, panel in ipairs(scene.panels) do
    if lines[1] then table.insert(lines, "") end
    if panel.title then table.insert(lines, centred(panel.title, page.width)) end
    local from_zero = panel.y.low == 0 and not panel.y.log
    local sideways = panel.x.categories and #panel.marks == 1 and from_zero
    local add = sideways and add_named_bars or add_axes_and_marks
    add(lines, page, panel)
    add_legend(lines, page, panel)
  end
  for i, line in ipairs(lines) do lines[i] = line:gsub(" +$", "") end
  return table.concat(lines, "\n")
end

return terminal
