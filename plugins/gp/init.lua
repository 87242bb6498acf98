-- The Gaussian process's frames and pictures.
local core = require "polya.core"

-- A band of this many sds holds 95% of a normal law.
local Z = 1.959963984540054
local LINE_POINTS, GRID_POINTS, PRIOR_DRAWS = 400, 60, 3

---@param values any an array that lists each point's outputs together
---@param output integer
---@param outputs integer
---@return any
local function one_output(values, output, outputs)
  if outputs == 1 then return values end
  local indices = {}
  for i = output, #values, outputs do indices[#indices + 1] = i end
  return core.select(values, indices)
end

--- Scores each observation by its predictive law given all the others.
--- The frame has `y`, the `mean` and `sd` of that law, and its `log_pdf` at y, whose sum ranks
--- models by how well they predict. With several outputs, each has its own rows. It costs about as
--- much as two batch updates.
---
--- ```lua
--- local m = gp{kernel = kernel.matern{}, noise_sd = 0.1}:update({0, 1, 2, 3}, {1, 2, 2, 0})
--- print(m:loo().log_pdf:sum())
--- ```
---@param model any
---@return any frame
local function loo(model)
  local scores = core.gp_leave_one_out(model)
  local columns = { title = "Leave-one-out scores" }
  if model.outputs > 1 then
    local outputs = {}
    for i = 1, #scores.y do outputs[i] = (i - 1) % model.outputs + 1 end
    columns[1] = { "output", outputs }
  end
  for _, name in ipairs { "y", "mean", "sd", "log_pdf" } do
    table.insert(columns, { name, scores[name] })
  end
  columns.notes = { ("The log densities sum to %.6g."):format(scores.log_pdf:sum()) }
  if model.inducing then table.insert(columns.notes, "Approximate: through inducing points.") end
  return require "polya.frame"(columns)
end

---@param x any an array of inputs
---@param count integer
---@return any
local function span(x, count)
  local low, high = x:min(), x:max()
  local margin = high > low and (high - low) / 25 or math.max(1, math.abs(low) / 100)
  return core.array.linspace(low - margin, high + margin, count)
end

---@param model any
---@param data table
---@param output integer
---@param at any
---@return table
local function curve(model, data, output, at)
  local law = model:predict(at)
  local mean = one_output(law:mean(), output, model.outputs)
  local sd = one_output(law:sd(), output, model.outputs)
  local figure = {
    { "band", x = at, low = mean - Z * sd, high = mean + Z * sd, label = "95% of new y" },
    { "line", x = at, y = mean, label = "mean" },
    xlabel = "x",
  }
  if model.n > 0 then table.insert(figure, { "points", x = data.x, y = data.y, color = "grey" }) end
  for _ = 1, model.n == 0 and PRIOR_DRAWS or 0 do
    local path = model:draw(at)
    table.insert(figure,
      { "line", x = at, y = model.outputs > 1 and path:column(output) or path, thin = true })
  end
  return figure
end

---@param model any
---@param data table
---@param output integer
---@return table
local function surface(model, data, output)
  local first, second = data.x:column(1), data.x:column(2)
  local across, up = span(first, GRID_POINTS), span(second, GRID_POINTS)
  local grid, rows = {}, {}
  for _, b in ipairs(up) do
    for _, a in ipairs(across) do table.insert(grid, { a, b }) end
  end
  local mean = one_output(model:latent(grid):mean(), output, model.outputs)
  for i = 1, GRID_POINTS do rows[i] = mean:slice((i - 1) * GRID_POINTS + 1, i * GRID_POINTS) end
  return {
    { "heatmap", x = across, y = up, z = core.matrix(rows), zlabel = "mean" },
    { "points", x = first, y = second, color = "grey" },
    xlabel = "x[1]",
    ylabel = "x[2]",
  }
end

---@param model any
---@param data table
---@param output integer
---@return table
local function against_left_out(model, data, output)
  local mean = one_output(core.gp_leave_one_out(model).mean, output, model.outputs)
  return {
    { "points", x = mean, y = data.y },
    { "slope", slope = 1, x = mean[1], y = mean[1] },
    xlabel = "mean given the other points",
  }
end

---@param model any
---@param at any
---@return any
local function line_inputs(model, at)
  if at then return core.array(at):sorted() end
  if model.n > 0 then return span(model:data().x, LINE_POINTS) end
  local shown = model.kernel:figure()[1].x
  return shown - shown:min()
end

--- The picture of a Gaussian process, with a panel for each output.
--- On the line it has the data, the mean and the band that holds 95% of new observations; a prior
--- shows three draws in place of data. In the plane it maps the mean. In more dimensions it plots
--- each y against its leave-one-out mean.
---
--- ```lua
--- local m = gp{kernel = kernel.matern{}, noise_sd = 0.1}:update({0, 1, 2, 3}, {1, 2, 2, 0})
--- plot(m:figure(array.linspace(-1, 6, 200)))
--- ```
---@param model any
---@param at? any the inputs to show, on the line; by default the range of the data
---@return table
local function figure(model, at)
  if core.type(model) ~= "model" or not model.latent then
    core.raise("figure: needs a Gaussian process, as in m:figure()")
  end
  local seen, panels = model:data(), {}
  local dimension = core.type(seen.x) == "matrix" and seen.x.columns or 1
  if at and dimension > 1 then core.raise("figure: at is only for inputs on the line") end
  local picture = ({ curve, surface })[dimension] or against_left_out
  at = dimension == 1 and line_inputs(model, at)
  for output = 1, model.outputs do
    local y = core.type(seen.y) == "matrix" and seen.y:column(output) or seen.y
    local panel = picture(model, { x = seen.x, y = y }, output, at)
    panel.ylabel = panel.ylabel or "y"
    panel.title = model.outputs > 1 and ("output %d"):format(output) or nil
    panels[output] = panel
  end
  local whole = #panels == 1 and panels[1] or { panels = panels, columns = 2 }
  if model.inducing then whole.title = "approximate: through inducing points" end
  return whole
end

core.extend("gp", { loo = loo, figure = figure })
