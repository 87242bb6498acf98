-- Checks of the families that others are built from: kernels, random measures and components.
local core = require "polya.core"
local expect = require "polya.conformance.expect"

local POINTS, DRAWS = 12, 300

---@param dimension integer
---@return any
local function random_points(dimension)
  local columns = {}
  for j = 1, dimension do columns[j] = core.law.uniform(0.1, 4):sample(POINTS) end
  return core.matrix.from_columns(columns)
end

---@param terms number[][] the order, rate and variance of each Matérn term
---@param gap number
---@return number
local function markov_covariance(terms, gap)
  local sum = 0
  for _, term in ipairs(terms) do
    local r = term[2] * gap
    sum = sum + term[3] * ({ 1, 1 + r, 1 + r + r * r / 3 })[term[1]] * math.exp(-r)
  end
  return sum
end

---@param gram any
---@return number
local function sum_of(gram)
  local sum = 0
  for i = 1, gram.rows do sum = sum + gram:row(i):sum() end
  return sum
end

---@param specimen Specimen
local function kernel(specimen)
  local model = specimen.prior
  local traits = core.kernel_traits(model)
  local points = random_points(math.max(1, traits.dimension))
  local gram, diagonal = model:gram(points, points), core.kernel_diagonal(model, points)
  for i = 1, POINTS do
    expect.agree("a variance, from diagonal and from covariance", diagonal[i], gram:get(i, i))
    expect.agree("k(x, y) and k(y, x)", gram:get(i, 1), gram:get(1, i))
    if traits[1] then
      local claimed = markov_covariance(traits, math.abs(points:get(i, 1) - points:get(1, 1)))
      expect.agree("a covariance, and that of the Markov terms", gram:get(i, 1), claimed)
    end
  end
  local is_valid, problem = pcall(function() core.law.mvnormal(0 * diagonal, gram):sample(1) end)
  expect.that(is_valid, "a Gram matrix is no covariance: %s", problem)
  expect.gradient(model, core.kernel_gradient(model, points), function(moved)
    return sum_of(moved:gram(points, points))
  end)
end

---@param f fun(x: number): number
---@param x number
---@return number
local function slope(f, x)
  return (f(x * (1 + 1e-4)) - f(x * (1 - 1e-4))) / (2e-4 * x)
end

---@param specimen Specimen
local function intensity(specimen)
  local measure = specimen.prior
  if not specimen.family.methods.laplace_exponent then expect.skip("it is not a bare CRM") end
  local function exponent(u) return measure:laplace_exponent(u) end
  for _, x in ipairs({ 0.05, 0.4, 3 }) do
    expect.agree("the first cumulant, and the slope of the Laplace exponent",
      measure:cumulant(1, x), slope(exponent, x), 0, 1e-5)
    local has_density, density = pcall(measure.density, measure, x)
    if has_density then
      expect.agree("the density of jumps, and the slope of their tail", density,
        -slope(function(s) return measure:tail(s) end, x), 0, 1e-5)
    end
  end
  local u, transforms = math.min(1, 1 / exponent(1)), {}
  for i = 1, DRAWS do transforms[i] = math.exp(-u * measure:draw({ tolerance = 1e-3 }):mass()) end
  local mean, noise = expect.estimate(transforms)
  expect.agree("the Laplace transform of the mass, drawn and exact",
    mean, math.exp(-exponent(u)), noise, 1e-3)
end

---@param facts table
local function check_component_draws(facts)
  local places, law = {}, facts.law
  for i = 1, facts.draws.rows do
    local y, score, step, upper, lower = table.unpack(facts.draws:row(i):totable())
    if upper ~= upper then upper, lower = law:cdf(y), law:cdf(y - step) end
    places[i] = lower + math.random() * (upper - lower)
    if i <= 20 then
      expect.agree("the density by score and cdf", math.exp(score), (upper - lower) / step, 0, 1e-4)
      if law then expect.agree("score, and the law's log_pdf", score, law:log_pdf(y), 0, 1e-6) end
    end
  end
  expect.uniform("sample, against the cdf", places)
end

---@param specimen Specimen
local function component(specimen)
  local facts = core.component_trial(specimen.prior)
  if facts.chain then
    expect.agree("log_marginal, and the sum of the members' scores", facts.marginal, facts.chain)
    expect.agree("a score before joining, and after leaving", facts.last, facts.after_leaving)
    expect.agree("score, and score_member", facts.last, facts.as_member or facts.last)
  end
  if facts.draws then check_component_draws(facts) end
end

return {
  { name = "kernel", needs = { "kernel" }, run = kernel },
  { name = "intensity", needs = { "crm" }, run = intensity },
  { name = "component", needs = { "component" }, run = component },
}
