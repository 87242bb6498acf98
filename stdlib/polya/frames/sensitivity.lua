-- The picture and the summary of a frame from `sensitivity`.
local study = require "polya.study"

local methods = {}

---The distinct values in order, and the position of each.
---@param column any
---@return number[], table<number, integer>
local function levels_of(column)
  local levels, position = {}, {}
  for _, value in ipairs(column:sorted()) do
    if not position[value] then
      table.insert(levels, value)
      position[value] = #levels
    end
  end
  return levels, position
end

---@param levels number[]
---@return boolean
local function suits_logs(levels)
  return levels[1] > 0 and levels[#levels] / levels[1] >= 50
end

---@param grid any
---@param axes string[]
---@param label string
---@return table
local function heat_map(grid, axes, label)
  local x, column_of = levels_of(grid:column(axes[1]))
  local y, row_of = levels_of(grid:column(axes[2]))
  local z = {}
  for i in ipairs(y) do
    z[i] = {}
    for j in ipairs(x) do z[i][j] = 0 / 0 end
  end
  for _, row in ipairs(grid:rows()) do
    z[row_of[row[axes[2]]]][column_of[row[axes[1]]]] = row.distance or (0 / 0)
  end
  return {
    { "heatmap", x = x, y = y, z = z, zlabel = label },
    title = grid:title(), xlabel = axes[1], ylabel = axes[2],
    xlog = suits_logs(x), ylog = suits_logs(y),
  }
end

---The distance against the parameter, or over the two.
---```lua
---plot(sensitivity(dp{alpha = 1}, {1, 1, 2, 1}, {alpha = {0.5, 1, 2}}):figure())
---```
---@return table
function methods:figure()
  local axes, label = self:info().axes, ('distance ("%s")'):format(self:info().metric)
  if axes[2] then return heat_map(self, axes, label) end
  local grid = self:sorted(axes[1])
  local x = grid:column(axes[1])
  local figure = { title = self:title(), xlabel = axes[1], ylabel = label, xlog = suits_logs(x) }
  for _, part in ipairs { "distance", "lower" } do
    if study.has_column(grid, part) then
      table.insert(figure, { "line", x = x, y = grid:column(part), label = part,
        dashed = part == "lower" })
    end
  end
  return figure
end

---Where on the grid the posterior moves most.
---```lua
---print(sensitivity(dp{alpha = 1}, {1, 1, 2, 1}, {alpha = {0.5, 1, 2}}):finding())
---```
---@return string
function methods:finding()
  local measured = self:where(function(row) return (row.distance or -1) >= 0 end)
  local worst, place = measured:sorted("distance", { descending = true })[1], {}
  for i, axis in ipairs(self:info().axes) do place[i] = ("%s = %g"):format(axis, worst[axis]) end
  return ("Over this grid the posterior moves by at most %.3g, at %s.")
    :format(worst.distance, table.concat(place, " and "))
end

return methods
