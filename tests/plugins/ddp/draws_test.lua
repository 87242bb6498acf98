-- Draws of the dependent Dirichlet process, and its bands and pictures.
local check = require "check"

local STANDARD, DRAWS = law.normal(0, 1), 1500

local function below(measure, edge)
  return measure:normalized():cdf(edge)
end

-- Draws of the mass below `edge` at each input.
local function masses(model, at, edge)
  local rows = {}
  for d = 1, DRAWS do
    rows[d] = {}
    for i, measure in ipairs(model:draw(at, { tolerance = 1e-4 })) do
      rows[d][i] = below(measure, edge)
    end
  end
  return matrix(rows)
end

local function correlation(a, b)
  return ((a - a:mean()) * (b - b:mean())):mean() / (a:sd() * b:sd())
end

-- Kolmogorov's test, at a level of about 1e-4.
local function follows(values, wanted, what)
  local gaps = wanted:cdf(values:sorted()) - array.linspace(0.5, #values - 0.5, #values) / #values
  check.within(gaps:abs():max(), 0, 2.2 / math.sqrt(#values), what)
end

local function varying(atoms, weights)
  return ddp { alpha = function(x) return 3 + x end,
    base = function(x) return law.normal(x / 2, 1) end,
    atoms = atoms, weights = weights }
end

check.test("at each input the masses are Dirichlet, whichever other inputs are drawn", function()
  seed(1)
  for _, m in ipairs { varying(kernel.rbf {}, "shared"), varying("shared", kernel.rbf {}),
    varying("independent", "independent") } do
    local drawn, p = masses(m, { 0, 1, 0.4 }, 0.2), STANDARD:cdf(-0.3)
    follows(drawn:column(1), law.beta(3 * STANDARD:cdf(0.2), 3 * STANDARD:survival(0.2)))
    follows(drawn:column(2), law.beta(4 * p, 4 * (1 - p)))
  end
end)

check.test("projections agree under coarser partitions and fewer inputs", function()
  seed(2)
  local m, cell, merged = varying(kernel.rbf {}, kernel.rbf {}), {}, {}
  for d = 1, DRAWS do
    local measure = m:draw(0, { tolerance = 1e-4 })
    cell[d] = below(measure, 1) - below(measure, -0.5)
    merged[d] = below(measure, -1) + 1 - below(measure, 0)
  end
  local p, q = STANDARD:cdf(1) - STANDARD:cdf(-0.5), STANDARD:cdf(-1) + 0.5
  follows(array(cell), law.beta(3 * p, 3 * (1 - p)))
  follows(array(merged), law.beta(3 * q, 3 * (1 - q)))
  local few, more = masses(m, { 0, 0.7 }, 0), masses(m, { 0.3, 0, 2, 0.7 }, 0)
  check.within(correlation(few:column(1), few:column(2)),
    correlation(more:column(2), more:column(4)), 0.1)
end)

check.test("dependence falls with distance, as Sheppard's formula says", function()
  seed(3)
  local at = { 0, 0.3, 1, 4 }
  local drawn = masses(ddp { alpha = 1, base = STANDARD, atoms = kernel.rbf {} }, at, 0)
  for i = 2, #at do
    check.within(correlation(drawn:column(1), drawn:column(i)),
      2 / math.pi * math.asin(math.exp(-at[i] ^ 2 / 2)), 0.09)
  end
end)

check.test("samples, draws and bands of a posterior agree with its predictive", function()
  for _, weights in ipairs { "shared", kernel.rbf {} } do
    seed(4)
    local m = ddp { alpha = 1, base = STANDARD, atoms = kernel.rbf {}, weights = weights,
      noise_sd = 0.2 }
      :update({ 0, 0.4, 1, 1.5, 0.4 }, { 0.1, -1.2, 0.6, -1.5, 0.3 })
    local next_law, samples, means = m:predict(0.7), {}, {}
    for d = 1, DRAWS do
      samples[d] = m:sample { 0.4, 0.7 }[2]
      means[d] = m:draw(0.7, { tolerance = 1e-4 }):normalized():mean()
    end
    follows(array(samples), next_law)
    local band = m:bands { at = 0.7, draws = DRAWS, level = 0.5 }
    check.within(band.estimate[1], array(means):mean(), 0.04)
    check.within(band.lower[1], array(means):quantile(0.25), 0.07)
    check.within(band.upper[1], array(means):quantile(0.75), 0.07)
    local density = m:density { given = 0.7, at = { 0.4 } }[1]
    assert(density.lower < density.density and density.density < density.upper)
    assert(m:bands { at = 0.7, quantile = 0.9 }.estimate[1] > band.upper[1])
  end
end)

check.test("every kind of input and response has a picture", function()
  local y, plane = { 0.1, -1, 0.6 }, law.mvnormal({ 0, 0 }, { { 1, 0 }, { 0, 1 } })
  local m = ddp { alpha = 1, base = STANDARD, atoms = 0.5, noise_sd = 0.3 }
  check.equal(#m:figure().panels, 2)
  check.equal(m:update({ 1, 2, 3 }, y):figure("bands")[1][1], "band")
  check.equal(m:update({ "a", "b", "a" }, y):figure("densities")[2].label, "b")
  check.equal(#m:update({ "a", "b", "a" }, y):bands { draws = 10 }, 2)
  check.equal(m:update({ { 1, 2 }, { 2, 2 }, { 0, 1 } }, y):figure().panels[1].xlabel,
    "predictive mean")
  check.equal(#ddp { alpha = 1, base = plane, atoms = 0.5 }
    :update({ 1, 2 }, { { 1, 2 }, { 0, 1 } }):figure().panels, 2)
  check.fails("unknown picture", m.figure, m, "band")
end)
