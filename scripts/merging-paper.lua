-- Redraws Figures 1 to 5 of "Merging Rate of Opinions via Optimal Transport on Random Measures".
local job = require "polya.job"

local SIGMAS = { 0.25, 0.5, 0.75 }
local STANDARD_NORMAL = law.normal(0, 1)

---@type table[]
local rates = {}

---@param title string
---@param ylabel string
---@return table
local function log_log(title, ylabel)
  return { title = title, xlabel = "observations, n", ylabel = ylabel, xlog = true, ylog = true }
end

---Draws a curve with the theory's slope over its last decades, and records the two rates.
---@param figure table
---@param curve {figure: string, label: string, n: any, y: any, theory: number}
local function add_curve(figure, curve)
  local n, y = array(curve.n), array(curve.y)
  local color = #figure // 2 + 1
  local last, from = n[#n], math.max(n[#n] / 1000, math.sqrt(n[#n]))
  table.insert(figure, { "line", x = n, y = y, label = curve.label, color = color })
  table.insert(figure, { "line", x = { from, last }, color = color, dashed = true, thin = true,
    y = { 1.3 * y[#y] * (from / last) ^ curve.theory, 1.3 * y[#y] } })
  local fitted = frame { kind = "merging", { "n", n }, { "distance", y } }:rate()
  table.insert(rates, { figure = curve.figure, curve = curve.label, fitted = fitted,
    theory = curve.theory })
end

---@param last number
---@param count? integer
---@return any
local function sizes_to(last, count)
  return array.logspace(1, last, count or 40):map(function(size) return math.floor(size + 0.5) end)
end

---Proposition 14 bounds the jump term by C log((alpha2 + n) / (alpha1 + n)).
---@return table
local function figure_1()
  local C = 1e6 * distance(dp { alpha = 1e6 }, dp { alpha = 1e6 + 1 })
  local figure = log_log("Figure 1. Jumps of DP(1) against DP(alpha); dashed, the bound",
    "jump term")
  for color, alpha in ipairs { 2, 10, 100 } do
    local curve = merging(dp { alpha = 1 }, dp { alpha = alpha }, tally.counts { 1e5 },
      { sizes = sizes_to(1e5), repeats = 1 })
    local bound = curve.n:map(function(n) return C * math.log((alpha + n) / (1 + n)) end)
    local label = "alpha = " .. alpha
    table.insert(figure, { "line", x = curve.n, y = curve.jumps, label = label, color = color })
    table.insert(figure, { "line", x = curve.n, y = bound, color = color, dashed = true,
      thin = true })
    table.insert(rates, { figure = "1", curve = label, fitted = curve:rate("jumps"), theory = -1 })
  end
  return figure
end

---@return table, any peaks
local function figure_2()
  local data, peaks = tally(law.poisson(1):sample(1e5)), {}
  local options = { sizes = sizes_to(data.n, 70), repeats = 1 }
  local left = log_log("Figure 2. Equal alpha, bases N(1, 1) and N(2, 1)", "atom term")
  for _, alpha in ipairs { 1, 10, 100 } do
    local curve = merging(dp { alpha = alpha, base = law.normal(1, 1) },
      dp { alpha = alpha, base = law.normal(2, 1) }, data, options)
    add_curve(left, { figure = "2, left", label = "alpha = " .. alpha, n = curve.n, y = curve.atoms,
      theory = -1 })
  end
  options.repeats = 50 -- on the left the data cancel, but here their order shows
  local right = log_log("Equal bases, alpha = 10 against another", "atom term")
  for i, alpha in ipairs { 50, 100, 500 } do
    local curve = merging(dp { alpha = 10, base = law.normal(1, 1) },
      dp { alpha = alpha, base = law.normal(1, 1) }, data, options)
    add_curve(right, { figure = "2, right", label = "alpha = " .. alpha, n = curve.n,
      y = curve.atoms, theory = -1 })
    peaks[i] = { alpha = alpha, peak = curve:peak("atoms"), theory = math.sqrt(10 * alpha) }
  end
  return { panels = { left, right }, columns = 2 },
    frame.from_rows(peaks, { "alpha", "peak", "theory" })
end

---Theorem 18: the latent mass grows as the larger of k and n^(sigma / (1 + sigma)).
---@return table
local function figure_3()
  local sigma, sizes = 0.3, sizes_to(1e12)
  local prior = ngg { alpha = 1, sigma = sigma }
  local figure = log_log("Figure 3. Growth of the latent mass, sigma = 0.3",
    "mean of (1 + U)^sigma")
  for _, growth in ipairs { 0, 0.1, 0.5, 0.8 } do
    local means = sizes:map(function(n)
      local k = math.floor(n ^ growth)
      local spectrum = n == k and { n } or { [1] = k - 1, [n - k + 1] = 1 }
      return prior:update(tally.spectrum(spectrum)):latent_mass():mean()
    end)
    add_curve(figure, { figure = "3", label = growth == 0 and "k = 1" or "k = n^" .. growth,
      n = sizes, y = means,
      theory = math.max(growth, sigma / (1 + sigma)) })
  end
  return figure
end

---Theorem 19: if k grows as n^growth, the distance goes as max(n^(-1 / (1 + sigma)), k / n).
---@param name string
---@param data any
---@param base any a law, or nil for labels
---@param growth number
---@return table panel, any last_curve
local function ngg_against_dp(name, data, base, growth)
  local title = "NGG(100, sigma) against DP(100)" .. (base and "" or ", on labels")
  local panel, curve = log_log(title, "distance"), nil
  for _, sigma in ipairs(SIGMAS) do
    seed(seed()) -- the same order of arrival for each sigma
    curve = merging(ngg { alpha = 100, sigma = sigma, base = base },
      dp { alpha = 100, base = base },
      data, { sizes = sizes_to(data.n, 25), repeats = 1 })
    add_curve(panel, { figure = name, label = "sigma = " .. sigma, n = curve.n, y = curve.distance,
      theory = math.max(-1 / (1 + sigma), growth - 1) })
  end
  return panel, curve
end

---@param title string
---@param curve any
---@param ylog boolean
---@return table
local function distinct_values(title, curve, ylog)
  local panel = log_log(title, "distinct values, k")
  panel[1], panel.ylog = { "line", x = curve.n, y = curve.k }, ylog
  return panel
end

---A sample of Poisson size from one draw of the DP needs only a count for each atom.
---@return table
local function figure_4()
  local truth = dp { alpha = 1, base = STANDARD_NORMAL }:draw { tolerance = 1e-14 }
  local counts = truth:weights():map(function(weight)
    return law.poisson(1e11 * weight):sample(1)[1]
  end)
  local right, curve = ngg_against_dp("4", tally(truth:atoms(), counts), STANDARD_NORMAL, 0)
  return { panels = { distinct_values("Figure 4. Data from DP(1)", curve, false), right },
    columns = 2 }
end

---These data share the priors' base, so on the line the atom term dies out as k^(1/2) / n and hides
---the final rate. The theorem depends on n and k alone, so the third panel shows it on labels.
---@return table
local function figure_5()
  local on_line = py { alpha = 1, sigma = 0.9, base = STANDARD_NORMAL }:sample(2e4)
  local labels = py { alpha = 1, sigma = 0.9 }:sample(3e6)
  local middle = ngg_against_dp("5, line", tally(on_line), STANDARD_NORMAL, 0.9)
  local right, curve = ngg_against_dp("5, labels", tally(labels), nil, 0.9)
  local left = distinct_values("Figure 5. Data from Pitman-Yor(1, 0.9)", curve, true)
  return { panels = { left, middle, right }, columns = 3 }
end

job.run({
  name = "merging-paper",
  summary = "Redraws Figures 1 to 5 of the paper on merging rates, with the theory's slopes.",
  example = "polya --run merging-paper --out figures",
}, arg, function(options, report)
  local shown = { show = not options.out }
  local second, peaks = figure_2()
  for number, figure in ipairs { figure_1(), second, figure_3(), figure_4(), figure_5() } do
    report:figure("figure-" .. number, figure, shown)
  end
  table.sort(rates, function(a, b) return a.figure .. a.curve < b.figure .. b.curve end)
  local table_of_rates = frame.from_rows(rates, { "figure", "curve", "fitted", "theory" })
  local settled = table_of_rates:where(function(row) return row.figure ~= "5, line" end)
  report:finding(("Over their last decade of n, %d curves have slopes within %.3f of the theory's. "
    .. "Those of Figure 5 on the line are still steeper: their data share the priors' base, so "
    .. "their atom term is dying out.")
    :format(#settled, (settled.fitted - settled.theory):abs():max()))
  report:heading("Rates")
  report:text("Dashed lines in Figures 2 to 5 have the theory's slope.")
  report:table("rates", table_of_rates)
  report:heading("Where the atom term of Figure 2 peaks")
  report:text("The theory, sqrt(10 alpha), takes the data's distance from the base as constant. "
    .. "That distance is still falling at these sizes, which brings the peaks forward.")
  report:table("peaks", peaks)
end)
