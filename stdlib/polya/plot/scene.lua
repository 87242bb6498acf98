-- Turns a figure into a scene: panels of marks, on finished axes, that either renderer can draw.
local axis = require "polya.plot.axis"
local core = require "polya.core"
local figures = require "polya.plot.figures"
local layers = require "polya.plot.layers"
local lists = require "polya.lists"

---@class Panel
---@field title? string
---@field x Axis
---@field y Axis
---@field marks Mark[]
---@field legend Mark[] those that it lists
---@field heat? Mark
---@field bars integer how many layers of bars there are
---@field bars_placed integer

---@class Scene
---@field panels Panel[]
---@field columns integer
---@field title? string above several panels
---@field file? string
---@field width? integer
---@field height? integer

local scene = {}

local COLORS, MOST_PANELS = 8, 64
local LINE_CELLS, FEW_POINTS, POINT_CELLS = 2000, 5000, 400
local OPTIONS = {
  "title", "xlabel", "ylabel", "xlog", "ylog", "xrange", "yrange", "legend", "panels", "columns",
  "file", "width", "height",
}

---@param figure any
---@return table
local function options_of(figure)
  if type(figure) ~= "table" then core.raise("plot: a figure() method must return a table") end
  local options = {}
  for key, value in pairs(figure) do
    if math.type(key) ~= "integer" then options[key] = value end
  end
  return core.check_options(options, OPTIONS, "plot")
end

---The layers of a value inside a figure. They share one colour, and one entry in the legend.
---@param item any the value, bare or as {value, label = ...}
---@param options table gains the axis labels that it lacks
---@return table[]
local function layers_of_value(item, options)
  local style = type(item) == "table" and not getmetatable(item) and #item == 1 and item or {}
  local figure, group = figures.of(style[1] or item), {}
  options.xlabel, options.ylabel = options.xlabel or figure.xlabel, options.ylabel or figure.ylabel
  for i, layer in ipairs(figure) do
    if type(layer) ~= "table" or type(layer[1]) ~= "string" then
      core.raise("plot: a layer must start with its kind, as in {\"line\", x = xs, y = ys}")
    end
    group[i] = {}
    for key, value in pairs(layer) do group[i][key] = value end
    for _, field in ipairs(layers.STYLE) do group[i][field] = style[field] or layer[field] end
    if style.label and i > 1 then group[i].label = nil end
  end
  return group
end

---@param figure Figure
---@param options table
---@return table[][] groups of layers
local function groups_of(figure, options)
  local groups = {}
  for i, item in ipairs(figure) do
    local is_layer = type(item) == "table" and not getmetatable(item) and type(item[1]) == "string"
    groups[i] = is_layer and { item } or layers_of_value(item, options)
  end
  return groups
end

---@param mark Mark
---@param indices any
local function keep(mark, indices)
  for _, field in ipairs { "x", "y", "low", "sizes" } do
    mark[field] = mark[field] and mark[field]:select(indices)
  end
end

---@param mark Mark
---@param panel Panel
local function thin(mark, panel)
  local across = panel.x:cut(LINE_CELLS)
  if mark.shape == "points" and #mark.x > FEW_POINTS then
    if mark.sizes then keep(mark, lists.descending(mark.sizes)) end
    keep(mark, core.thin(mark.x, mark.y, panel.x:cut(POINT_CELLS), panel.y:cut(POINT_CELLS)))
  elseif mark.shape == "band" then
    local upper = core.thin(mark.x, mark.y, across)
    local both = core.thin(mark.x, mark.low, across):totable()
    keep(mark, core.array(table.move(upper, 1, #upper, #both + 1, both)):sorted())
  elseif mark.shape == "line" or mark.shape == "stems" or mark.shape == "boxes" then
    if mark.shape ~= "line" then keep(mark, mark.x:order()) end
    keep(mark, core.thin(mark.x, mark.y, across))
  end
end

---A reference line becomes a line from one edge of the panel to the other.
---@param mark Mark
---@param panel Panel
local function stretch(mark, panel)
  local x = core.array { panel.x.low, panel.x.high }
  if mark.slope == math.huge then
    mark.x, mark.y = core.array.fill(mark.x, 2), core.array { panel.y.low, panel.y.high }
  else
    mark.x, mark.y = x, mark.y + mark.slope * (x - mark.x)
  end
  mark.shape, mark.dashed, mark.thin = "line", mark.dashed ~= false, mark.thin ~= false
end

---@param mark Mark
local function add_corners(mark)
  local x, y = { mark.x[1] }, { mark.y[1] }
  for i = 2, #mark.x do
    x[2 * i - 2], y[2 * i - 2] = mark.x[i], mark.y[i - 1]
    x[2 * i - 1], y[2 * i - 1] = mark.x[i], mark.y[i]
  end
  mark.x, mark.y = core.array(x), core.array(y)
end

---@param groups table[][]
---@param panel Panel
local function add_marks(groups, panel)
  local next_color = 1
  for _, group in ipairs(groups) do
    local uses_color = false
    for _, layer in ipairs(group) do
      local mark = layers.mark(layer, panel)
      local automatic = not mark.color and mark.shape ~= "rule" and mark.shape ~= "heat"
      uses_color = uses_color or automatic and mark.shape ~= "band"
      mark.color = mark.color or automatic and next_color or "grey"
      if mark.color ~= "grey" then mark.color = (math.tointeger(mark.color) - 1) % COLORS + 1 end
      table.insert(panel.marks, mark)
      if mark.shape == "heat" then panel.heat = mark end
    end
    if uses_color then next_color = next_color + 1 end
  end
end

---@param figure Figure
---@return Panel
local function panel_of(figure)
  local options = options_of(figure)
  local groups = groups_of(figure, options)
  if #groups == 0 then core.raise("plot: the figure has no layers") end
  local panel = {
    title = options.title and tostring(options.title), marks = {}, legend = {},
    x = axis.new("x", options), y = axis.new("y", options), bars = 0, bars_placed = 0,
  }
  for _, group in ipairs(groups) do
    if group[1] and group[1][1] == "bars" then panel.bars = panel.bars + 1 end
  end
  add_marks(groups, panel)
  panel.x:finish(panel.heat and 0 or 0.02)
  panel.y:finish(panel.heat and 0 or 0.05)
  for _, mark in ipairs(panel.marks) do
    if mark.shape == "rule" then stretch(mark, panel) else thin(mark, panel) end
    if mark.steps then add_corners(mark) end
    if mark.label and options.legend ~= false then table.insert(panel.legend, mark) end
  end
  return panel
end

---@param options table
---@param name string
---@param low integer
---@param high integer
---@return integer?
local function whole_option(options, name, low, high)
  local value = options[name]
  if value == nil or math.type(value) and value % 1 == 0 and value >= low and value <= high then
    return value and math.tointeger(value)
  end
  local message = "plot: %s must be a whole number from %d to %d, but is %s"
  return core.raise(message:format(name, low, high, value))
end

---@param what any a value or a figure
---@return Scene
function scene.of(what)
  local figure = figures.of(what)
  local options, panels = options_of(figure), {}
  local listed = options.panels or { figure }
  if type(listed) ~= "table" or #listed == 0 or #listed > MOST_PANELS then
    core.raise(("plot: panels must list 1 to %d figures"):format(MOST_PANELS))
  end
  for _, panel in ipairs(listed) do
    local inner = options.panels and figures.of(panel) or panel
    for _, each in ipairs(inner.panels or { inner }) do
      table.insert(panels, panel_of(inner.panels and figures.of(each) or each))
    end
  end
  local columns = whole_option(options, "columns", 1, MOST_PANELS) or math.ceil(math.sqrt(#panels))
  return {
    panels = panels, columns = math.min(columns, #panels), file = options.file,
    title = options.panels and options.title and tostring(options.title),
    width = whole_option(options, "width", 200, 8000),
    height = whole_option(options, "height", 150, 8000),
  }
end

---The position that stems and boxes stand on.
---@param panel Panel
---@return number
function scene.floor(panel)
  return panel.y.log and panel.y.low or math.max(panel.y.low, math.min(0, panel.y.high))
end

return scene
