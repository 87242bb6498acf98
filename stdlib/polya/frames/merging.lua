-- What a frame from `merging` can say about its curve.
local study = require "polya.study"

local methods = {}

---The slope of log distance against log n over the last decade of n.
---A rate of -1 means that ten times the data leave a tenth of the distance.
---```lua
---print(merging(dp{alpha = 1}, dp{alpha = 5}, dp{alpha = 3}:sample(5000)):rate())
---```
---@param column? string "distance" by default
---@return number
function methods:rate(column)
  local n, values = self:column("n"), self:column(column or "distance")
  local count, sum_x, sum_y, sum_xx, sum_xy = 0, 0, 0, 0, 0
  for i, size in ipairs(n) do
    if size > 0 and size >= n[#n] / 10 and values[i] > 0 then
      local x, y = math.log(size / n[#n]), math.log(values[i])
      count, sum_x, sum_y = count + 1, sum_x + x, sum_y + y
      sum_xx, sum_xy = sum_xx + x * x, sum_xy + x * y
    end
  end
  if count < 2 then
    study.refuse("rate", "%s is above 0 at fewer than two sizes in the last decade of n",
      column or "distance")
  end
  return (count * sum_xy - sum_x * sum_y) / (count * sum_xx - sum_x * sum_x)
end

---The n at which the opinions differ most.
---```lua
---print(merging(dp{alpha = 10}, dp{alpha = 100}, dp{alpha = 3}:sample(1000)):peak("atoms"))
---```
---@param column? string "distance" by default
---@return integer?
function methods:peak(column)
  local values, best = self:column(column or "distance"), 1
  for i, value in ipairs(values) do
    if value > values[best] then best = i end
  end
  return math.tointeger(self:column("n")[best])
end

---The first n in the table from which the distance stays below `eps`, or nil if it ends above.
---```lua
---print(merging(dp{alpha = 1}, dp{alpha = 5}, dp{alpha = 3}:sample(5000)):merged_at(0.01))
---```
---@param eps number
---@param column? string "distance" by default
---@return integer?
function methods:merged_at(eps, column)
  if type(eps) ~= "number" or eps ~= eps or eps <= 0 then
    study.refuse("merged_at", "eps must be a number > 0, but is %s", tostring(eps))
  end
  local values = self:column(column or "distance")
  local first = #values + 1
  while first > 1 and values[first - 1] < eps do first = first - 1 end
  return first <= #values and math.tointeger(self:column("n")[first]) or nil
end

---The curve in one sentence.
---```lua
---print(merging(dp{alpha = 1}, dp{alpha = 5}, dp{alpha = 3}:sample(500)):finding())
---```
---@return string
function methods:finding()
  local last = self[#self]
  local finding = ("After %d observations the posteriors are %.3g apart")
    :format(last.n, last.distance)
  local has_rate, rate = pcall(methods.rate, self)
  if not has_rate then return finding .. "." end
  return finding .. (", and over the last decade of n the distance goes as n^%.2f."):format(rate)
end

---The distance and its parts against n, on log scales where they are above 0.
---```lua
---plot(merging(dp{alpha = 1}, dp{alpha = 5}, dp{alpha = 3}:sample(500)):figure())
---```
---@return table
function methods:figure()
  local shown = self:where(function(row) return row.n > 0 and row.distance > 0 end)
  local in_logs = #shown >= 2
  if not in_logs then shown = self end
  local figure = {
    title = self:title(), xlabel = "observations, n", xlog = in_logs, ylog = in_logs,
    ylabel = ('distance ("%s")'):format(self:info().metric),
  }
  for _, part in ipairs(study.PARTS) do
    if study.has_column(shown, part) and (part == "distance" or shown:column(part):max() > 0) then
      table.insert(figure, {
        #shown > 1 and "line" or "points", x = shown:column("n"), y = shown:column(part),
        label = part, thin = part ~= "distance", dashed = part == "lower",
      })
    end
  end
  return figure
end

return methods
