-- Fits Gaussian processes and a dependent Dirichlet process to x and y, and ranks them.
local job = require "polya.job"

local DDP = "DDP"
local GRID_POINTS, DENSITY_POINTS = 120, 300
-- A band holds 90% of new y.
local LOW, HIGH = 0.05, 0.95
local SLICES = { 0.125, 0.375, 0.625, 0.875 }

---@class regression.Data
---@field x any an array, or a matrix with a column for each name
---@field y any
---@field names string[] of the inputs
---@field response string

---@param options table
---@return regression.Data
local function read_data(options)
  local file = job.read(options)
  local y, response = job.numbers(file, options.y, "--y")
  local columns, names, taken = {}, {}, { [response] = true }
  if #y < 3 then
    job.fail(("a comparison needs at least 3 observations, but there are %d"):format(#y))
  end
  if y:min() == y:max() then job.fail(("%s is %g in every row"):format(response, y[1])) end
  for j, wanted in ipairs(options.x) do
    local column, name, are_dates = job.numbers(file, wanted, "--x")
    if taken[name] then job.fail(("--x and --y name %s twice"):format(name)) end
    if column:min() == column:max() then job.fail(("%s is the same in every row"):format(name)) end
    taken[name], columns[j], names[j] = true, column, are_dates and name .. " (years)" or name
  end
  local x = #columns == 1 and columns[1] or matrix.from_columns(columns)
  return { x = x, y = y, names = names, response = response }
end

---@param data regression.Data
---@param count integer
local function keep_random_rows(data, count)
  local rows = law.uniform(0, 1):sample(#data.y):order():slice(1, count):sorted()
  data.x, data.y = data.x:select(rows), data.y:select(rows)
end

---@param data regression.Data
---@param particles? integer
---@return table<string, any>
local function priors_for(data, particles)
  local function lengthscale() return #data.names > 1 and array.fill(1, #data.names) or 1 end
  local function matern(nu) return kernel.matern { nu = nu, lengthscale = lengthscale() } end
  local rbf = kernel.rbf { lengthscale = lengthscale() } ---@type any
  local spread = data.y:sd()
  return {
    ["GP linear"] = gp { kernel = kernel.linear {}, noise_sd = spread },
    ["GP Matern 1/2"] = gp { kernel = matern(0.5), noise_sd = spread },
    ["GP Matern 5/2"] = gp { kernel = matern(2.5), noise_sd = spread },
    ["GP RBF"] = gp { kernel = rbf, noise_sd = spread },
    [DDP] = ddp { alpha = 1, base = law.normal(data.y:mean(), spread), atoms = rbf,
      weights = rbf, noise_sd = spread / 3, particles = particles },
  }
end

---@param ranking any
---@return string
local function best_gp(ranking)
  return ranking.model[ranking.model[1] == DDP and 2 or 1]
end

---The median of a new y at each input, and the ends of its band.
---@param model any
---@param at any
---@return any low, any median, any high
local function band_of(model, at)
  local laws = model:predict(at)
  if model.family == "gp" then
    local reach = law.normal(0, 1):quantile(HIGH) * laws:sd()
    return laws:mean() - reach, laws:mean(), laws:mean() + reach
  end
  local rows = {}
  for i, each in ipairs(laws) do rows[i] = each:quantile { LOW, 0.5, HIGH } end
  local ends = matrix(rows)
  return ends:column(1), ends:column(2), ends:column(3)
end

---Inputs that vary along one axis, with the others at their medians.
---@param data regression.Data
---@param axis integer
---@param values any
---@return any
local function along(data, axis, values)
  if #data.names == 1 then return values end
  local columns = {}
  for j = 1, #data.names do
    columns[j] = j == axis and values or array.fill(data.x:column(j):quantile(0.5), #values)
  end
  return matrix.from_columns(columns)
end

---@param data regression.Data
---@param axis integer
---@return any
local function input(data, axis)
  return #data.names == 1 and data.x or data.x:column(axis)
end

---@param ranking any
---@param data regression.Data
---@param report any
---@return table<string, number> the ratio of each band at its widest to its narrowest
local function report_bands(ranking, data, report)
  local panels, rows, swing = {}, {}, {}
  for axis, name in ipairs(data.names) do
    local x = input(data, axis)
    local grid = array.linspace(x:min(), x:max(), GRID_POINTS)
    for color, model in ipairs { best_gp(ranking), DDP } do
      local low, median, high = band_of(ranking:posterior(model), along(data, axis, grid))
      swing[model] = math.max(swing[model] or 1, (high - low):max() / (high - low):min())
      table.insert(panels, {
        { "band", x = grid, low = low, high = high, label = "90% of new y", color = color },
        { "line", x = grid, y = median, label = "median", color = color },
        { "points", x = x, y = data.y, color = "grey" },
        title = model .. (#data.names > 1 and ", other inputs at their medians" or ""),
        xlabel = name, ylabel = data.response,
      })
      for i, value in ipairs(grid) do
        table.insert(rows, { model = model, input = name, x = value, low = low[i],
          median = median[i], high = high[i] })
      end
    end
  end
  local bands = frame.from_rows(rows, { "model", "input", "x", "low", "median", "high" })
  local range = { math.min(bands.low:min(), data.y:min()),
    math.max(bands.high:max(), data.y:max()) }
  for _, panel in ipairs(panels) do panel.yrange = range end
  report:figure("bands", { panels = panels, columns = 2, width = 1300, height = 480 * #data.names })
  report:table("bands", bands, { show = false })
  return swing
end

---@param ranking any
---@param data regression.Data
---@param report any
local function report_densities(ranking, data, report)
  local margin = (data.y:max() - data.y:min()) / 10
  local grid = array.linspace(data.y:min() - margin, data.y:max() + margin, DENSITY_POINTS)
  local panels, rows = {}, {}
  for i, x in ipairs(input(data, 1):quantile(SLICES)) do
    local at = #data.names == 1 and x or along(data, 1, array { x })
    panels[i] = { title = ("%s = %.6g"):format(data.names[1], x), xlabel = data.response,
      ylabel = "density" }
    for color, model in ipairs { best_gp(ranking), DDP } do
      local predicted = ranking:posterior(model):predict(at)
      if model ~= DDP and #data.names > 1 then
        predicted = law.normal(predicted:mean()[1], predicted:sd()[1])
      end
      local density = predicted:pdf(grid)
      panels[i][color] = { "line", x = grid, y = density, label = model, color = color }
      for j, y in ipairs(grid) do
        table.insert(rows, { model = model, x = x, y = y, density = density[j] })
      end
    end
  end
  report:figure("densities", { panels = panels, columns = 2, width = 1300, height = 800 },
    { show = false })
  report:table("densities", frame.from_rows(rows, { "model", "x", "y", "density" }),
    { show = false })
end

job.run({
  name = "compare-regressions",
  summary = "Fits Gaussian processes and a dependent Dirichlet process to x and y, and ranks them.",
  details = "A Gaussian process has the same normal noise at every x. The dependent Dirichlet "
    .. "process lets the spread and shape of y change with x. ISO dates are read as years.",
  example = "polya --run compare-regressions mcycle.csv --x times --y accel --out results",
  arguments = { { "file", help = "a CSV file, or - for standard input" } },
  options = {
    { "x", value = "NAME[,NAME]", type = "list", required = true, help = "the columns of inputs" },
    { "y", value = "NAME", required = true, help = "the column of responses" },
    { "subset", value = "N", type = "integer", min = 3, max = 3000, default = 400,
      help = "of a longer file, how many random rows to use" },
    { "particles", value = "N", type = "integer", min = 16, max = 1e5,
      help = "more give the DDP a smaller Monte Carlo error" },
  },
}, arg, function(options, report)
  local data = read_data(options)
  local n = #data.y
  report:text(("Read %d observations of %s against %s."):format(n, data.response,
    table.concat(data.names, ", ")))
  if n > options.subset then
    keep_random_rows(data, options.subset)
    report:finding(("Only %d of the %d rows were used, chosen at random; --subset sets how many.")
      :format(options.subset, n))
  end
  report:values { n = n, used = #data.y }

  -- The DDP's base takes its mean and sd from y, as a Gaussian process fits its mean and variance.
  local ranking = compare(priors_for(data, options.particles), data.x, data.y,
    { fit = true, tuned = { [DDP] = 2 } })
  report:heading("Which model fits?")
  report:table("fits", ranking)
  report:finding(ranking:finding())
  for _, model in ipairs { best_gp(ranking), DDP } do
    report:text(("%s: %s"):format(model, tostring(ranking:posterior(model))))
  end

  report:heading("Where will a new y fall?")
  local swing = report_bands(ranking, data, report)
  report:text(("From its narrowest to its widest, the band of %s grows %.1f times, and that of the "
    .. "DDP %.1f times."):format(best_gp(ranking), swing[best_gp(ranking)], swing[DDP]))
  report_densities(ranking, data, report)
end)
