-- An example study: checks the merging rate of the NGG and the DP over a grid, on all cores.
local job = require "polya.job"

local SIGMAS = { 0.25, 0.5, 0.75 }

-- Under each source the number of distinct labels grows as n^growth, up to a logarithm.
local SOURCES = {
  { name = "Poisson(3)", growth = 0, law = law.poisson(3) },
  { name = "DP(1)", growth = 0, law = dp { alpha = 1 } },
  { name = "Pitman-Yor(1, 0.7)", growth = 0.7, law = py { alpha = 1, sigma = 0.7 } },
  { name = "normal", growth = 1, law = law.normal(0, 1) },
}

---@param replicates integer
---@return {source: integer, sigma: number}[]
local function lay_out_grid(replicates)
  local grid = {}
  for source in ipairs(SOURCES) do
    for _, sigma in ipairs(SIGMAS) do
      for _ = 1, replicates do table.insert(grid, { source = source, sigma = sigma }) end
    end
  end
  return grid
end

---@param grid {source: integer, sigma: number}[]
---@param rates any one for each cell of the grid
---@param replicates integer
---@return any frame
local function summarize(grid, rates, replicates)
  local rows = {}
  for first = 1, #grid, replicates do
    local source, sigma = SOURCES[grid[first].source], grid[first].sigma
    local found = rates:slice(first, first + replicates - 1)
    table.insert(rows, {
      source = source.name, sigma = sigma, rate = found:mean(),
      error = found:sd() / math.sqrt(replicates),
      theory = math.max(-1 / (1 + sigma), source.growth - 1),
    })
  end
  return frame.from_rows(rows, { "source", "sigma", "rate", "error", "theory" })
end

---@param summary any
---@return table
local function draw(summary)
  local figure = { title = "Merging rates (dashed: theory)", xlabel = "sigma",
    ylabel = "slope over the last decade of n" }
  for color, source in ipairs(SOURCES) do
    local rows = summary:where(function(row) return row.source == source.name end)
    table.insert(figure, { "points", x = rows.sigma, y = rows.rate, label = source.name,
      color = color })
    table.insert(figure, { "line", x = rows.sigma, y = rows.theory, color = color, dashed = true,
      thin = true })
  end
  return figure
end

job.run({
  name = "merging-rates",
  summary = "Checks the merging rate of the NGG and the DP over sigma and sources of data.",
  example = "polya --run merging-rates --replicates 50 --checkpoint rates.checkpoint --out rates",
  options = {
    { "size", value = "N", type = "integer", min = 100, max = 1e9, default = 1000000,
      help = "observations in each data set" },
    { "replicates", value = "N", type = "integer", min = 2, max = 1e6, default = 10,
      help = "data sets for each source and sigma" },
    { "checkpoint", value = "FILE", help = "keep finished replicates here, and resume from it" },
  },
}, arg, function(options, report)
  local size, grid = options.size, lay_out_grid(options.replicates)
  local rates = parallel.map(grid, function(cell)
    local data = SOURCES[cell.source].law:sample(size)
    return merging(ngg { alpha = 1, sigma = cell.sigma }, dp { alpha = 1 }, data):rate()
  end, { checkpoint = options.checkpoint })

  local summary = summarize(grid, array(rates), options.replicates)
  report:finding(("At n = %d the mean rates are within %.3f of the theory's "
    .. "max(-1 / (1 + sigma), g - 1), where the distinct labels grow as n^g.")
      :format(size, (summary.rate - summary.theory):map(math.abs):max()))
  report:table("rates", summary)
  report:figure("rates", draw(summary))
end)
