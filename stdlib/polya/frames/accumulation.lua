-- The picture of a species accumulation curve.
local accumulation = {}

---The mean within its band, on log scales when the sizes span several decades.
---```lua
---plot(dp{alpha = 2}:update{1, 1, 2}:accumulation():figure())
---```
---@param curve any
---@return table
function accumulation.figure(curve)
  local shown = curve
  local wide = #curve > 2 and curve.n[#curve] > 200 * curve.n[2]
  if wide then shown = curve:where(function(row) return row.n > 0 end) end
  local band = ("%g%% credible band"):format(100 * curve:info().level)
  local figure = {
    { "band", x = shown.n, low = shown.low, high = shown.high, label = band, color = 1 },
    { "line", x = shown.n, y = shown.k, label = "expected", color = 1 },
    title = "Species accumulation",
    xlabel = "observations",
    ylabel = "distinct values",
    xlog = wide,
    ylog = wide,
  }
  local seen = curve:info().seen
  if #seen.n > 1 then
    table.insert(figure, { "line", x = seen.n, y = seen.k, label = "seen so far", color = 2 })
  end
  return figure
end

return accumulation
