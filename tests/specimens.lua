-- One value of each kind that can be saved, by name. A model that learns comes with more data.
local specimens = {}

local function add(name, make, ...)
  table.insert(specimens, { name = name, make = make, more = ... and { ... } })
end

local X, Y = { 0.1, 0.5, 0.5, 1.2, 2, 2.4 }, { -2.1, -1.9, -2.3, 1.8, 2.2, 2 }
local POINTS = { { 0, 1 }, { 2, 0.5 }, { 0, 1 }, { -1, 3 } }
local GROUPS = { "u", "u", "v", "v", "u", "v" }
local WORDS, NORMAL = { "a", "b", "a", 7, "007", "a" }, law.normal(0, 2)

add("array", function() return array { 1 / 3, -0.0, 5e-324, 0 / 0, math.huge } end)
add("matrix", function() return matrix(POINTS) end)
add("labels", function() return frame { { "word", WORDS } }.word end)
add("frame", function()
  return frame { { "word", WORDS }, { "x", X, format = "%.1f" }, title = "T" }
end)
add("table", function()
  return { 1, 2.5, "\0\xff", true, [-1] = false, big = math.maxinteger, nested = { X } }
end)
add("tally", function() return tally(WORDS) end)
add("spectrum", function() return tally.spectrum { [1] = 1e11, [40] = 3 } end)
add("measure", function() return measure(POINTS, { 1, 2, 3, 4 }) end)
add("draw", function() return dp { alpha = 1 }:update(WORDS):draw { tolerance = 0.01 } end)
add("merging", function() return merging(dp { alpha = 1 }, dp { alpha = 2 }, WORDS) end)
add("compare", function() return compare({ a = dp { alpha = 1 }, b = dp { alpha = 2 } }, WORDS) end)

for _, name in ipairs { "normal", "uniform", "gamma", "beta", "lognormal", "cauchy" } do
  add("law-" .. name, function() return law[name](1.5, 2.5) end)
end
for _, name in ipairs { "exponential", "student", "poisson" } do
  add("law-" .. name, function() return law[name](3) end)
end
add("law-empirical", function() return law.empirical(X) end)
add("law-mixture", function() return law.mixture({ NORMAL, law.poisson(2) }, { 1, 3 }) end)
add("law-mvnormal", function() return law.mvnormal({ 0, 1 }, { { 2, 1 }, { 1, 2 } }) end)
add("law-labels", function() return py { alpha = 1, sigma = 0.5 }:update(WORDS):predict() end)
add("law-count", function() return dp { alpha = 2 }:new_law(10) end)
add("law-latent", function() return ngg { alpha = 1, sigma = 0.5 }:update(WORDS):latent_mass() end)

add("dp", function() return dp { alpha = 1 }:fit(WORDS) end, { "a", "z" })
add("py", function() return py { alpha = 1, sigma = 0.5, base = NORMAL }:update(X) end, Y)
add("ngg", function()
  return ngg { alpha = 1, sigma = 0.5 }:update(tally.spectrum { 5, 2 })
end, { 1, 9 })
add("dp-plane", function()
  return dp { alpha = 1, base = law.mvnormal({ 0, 1 }, { { 2, 1 }, { 1, 2 } }) }:update(POINTS)
end, POINTS)
add("hdp", function() return hdp { alpha = 2, gamma = 1 }:update(GROUPS, WORDS) end, GROUPS, WORDS)
add("law-group", function()
  return hdp { alpha = 2, gamma = 1 }:update(GROUPS, WORDS):predict("u")
end)

add("crm", function()
  return crm.gamma { alpha = 1 } + 2 * crm.gengamma { alpha = 1, sigma = 0.3 }
    + crm.poisson { alpha = 2 } + crm.inverse_gaussian { alpha = 1 }
    + crm.beta { mass = 1, concentration = 2 }
end)
add("crm-stable", function()
  return crm.stable { sigma = 0.5 }:normalized():update(WORDS)
end, WORDS)
add("crm-normalized", function()
  local sum = crm.gamma { alpha = 1 } + crm.gengamma { alpha = 1, sigma = 0.3 }
  return sum:normalized():update(WORDS)
end, WORDS)

add("gp", function()
  local k = kernel.rbf {} * kernel.periodic { period = 3 } + kernel.linear {} + kernel.constant {}
    + kernel.rational_quadratic {}
  return gp { kernel = k, noise_sd = 0.3 }:update(X, Y)
end, Y, X)
add("gp-kalman", function()
  return gp { kernel = kernel.matern { nu = 1.5 }, noise_sd = 0.3 }:update(X, Y)
end, Y, X)
add("gp-inducing", function()
  return gp { kernel = kernel.rbf {}, noise_sd = 0.3, inducing = { 0, 1, 2 } }:update(X, Y)
end, Y, X)

local function mixed(component, prior)
  return mixture { prior = prior or dp { alpha = 1 }, component = component }
end
local CENSORED = { { 2.1, 1 }, { 3, 0 }, { 0.4, 1 } }
local function normal() return mixture.normal { like = Y } end
local function lines() return mixed(mixture.regression { like = { x = X, y = Y } }) end
local function grouped() return mixed(normal(), hdp { alpha = 1, gamma = 1 }) end
local SHORT = { iterations = 20, burn = 4, chains = 2 }
add("mixture", function() return mixed(normal()):update(Y) end, X)
add("mixture-particles", function()
  local prior = mixture { prior = dp { alpha = 1 }, component = normal(), particles = 16 }
  return prior:update(X):update(Y)
end, X)
add("mixture-mvnormal", function()
  return mixed(mixture.mvnormal { like = POINTS }):update(POINTS)
end, POINTS)
add("mixture-poisson", function()
  return mixed(mixture.poisson { like = { 0, 9 } }):update { 0, 9 }
end, { 3 })
add("mixture-categorical", function()
  return mixed(mixture.categorical { categories = { 2, 3 } }):update { { 1, 3 }, { 2, 1 } }
end, { { 1, 1 } })
add("mixture-laplace", function()
  return mixed(mixture.laplace { location = NORMAL, scale = law.gamma(2, 2) }):mcmc(Y, SHORT)
end)
add("mixture-weibull", function()
  return mixed(mixture.weibull { like = CENSORED }):mcmc(CENSORED, SHORT)
end)
add("mixture-regression", function() return lines():update(X, Y) end, Y, X)
add("mixture-grouped", function() return grouped():update(GROUPS, Y) end, GROUPS, X)
add("chain", function() return mixed(normal(), dp { alpha = law.gamma(2, 1) }):mcmc(Y, SHORT) end)
add("chain-regression", function() return lines():mcmc(X, Y, SHORT) end)
add("chain-grouped", function() return grouped():mcmc(GROUPS, Y, SHORT) end)
add("law-bells", function() return mixed(normal()):update(Y):predict() end)
add("law-clusters", function()
  return mixed(mixture.poisson { like = { 0, 9 } }):update { 0, 9 }:predict()
end)

local function sites()
  return traits.from_labels { { "oak", "oak" }, { "ash" }, { "oak", "elm" } }
end
local function features() return traits.allocation({ { 1, 2 }, { 3 } }, 3, { "oak", "ash" }) end
local function edges() return traits.from_edges({ 1, 2, 3 }, { 2, 3, 1 }) end
add("allocation", sites)
add("traits-ibp", function() return traits.ibp { mass = 2, sigma = 0.25 }:update(features()) end,
  features())
add("traits-poisson", function()
  return traits.poisson { rates = crm.gamma { alpha = 2 } }:update(sites())
end, sites())
add("traits-negative-binomial", function()
  return traits.negative_binomial { r = 2, mass = 1, concentration = 4 }:update(sites())
end, sites())
add("traits-frequency", function()
  return traits.frequency { theta = { { 0.3, 0.2 }, { 0.4 } }, dust = { 0.5 } }:update(sites())
end, sites())
add("traits-paintbox", function()
  local only = { regular = { 2, 1 }, dust = { 1 }, probability = 0.5 }
  local m = traits.paintbox { memberships = { only } }
  return m:update(m:sample(4))
end)
add("traits-kingman", function()
  return traits.kingman { 0.5, 0.3 }:update(traits.from_clusters { 1, 1, 2 })
end)
add("traits-graph", function()
  return traits.graph { weights = { 1, 2, 3, 5 } }:update(edges())
end, edges())
add("law-traits", function() return traits.ibp { mass = 2 }:update(features()):predict() end)
add("law-graph", function()
  return traits.graph { weights = { 1, 2, 3, 5 } }:update(edges()):predict()
end)
add("latent-features", function() return traits.latent_features(POINTS, { noise_sd = 0.5 }) end)

local function dependent(base, weights)
  return ddp { alpha = 1, base = base, atoms = kernel.rbf {}, weights = weights, noise_sd = 0.3 }
end
add("ddp", function() return dependent(NORMAL):update(X, Y) end, { 3 }, { 1 })
add("ddp-general", function()
  return dependent(law.student(4), kernel.rbf {}):update({ 0, 1 }, { 1, 2 })
end, { 3 }, { 1 })
add("ddp-correlated", function()
  local prior = ddp { alpha = 1, base = law.gamma(2, 1), atoms = kernel.rbf {}, weights = 0.5,
    noise_sd = 0.3, particles = 16 }
  return prior:update({ 0, 1, 2 }, { 1, 2, 3 })
end, { 3 }, { 1 })
add("law-warped", function()
  return ddp { alpha = 1, base = law.gamma(2, 1), atoms = kernel.rbf {} }:update(0, 1):predict(0.5)
end)
add("law-ddp", function()
  return dependent(law.student(4)):update({ 0, 1 }, { 1, 2 }):predict(0.5)
end)

return specimens
