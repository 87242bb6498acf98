local check = require "check"

local uniform = law.uniform(0, 1)

-- The mean of f over draws must be within four standard errors of `want`.
local function check_mean(model, runs, f, want)
  local values = {}
  for i = 1, runs do values[i] = f(model:draw{tolerance = 0.01}) end
  values = array(values)
  check.within(values:mean(), want, 4 * values:sd() / math.sqrt(runs), tostring(model))
end

local function squares(draw)
  return (draw:weights() * draw:weights()):sum()
end

check.test("draws match their CRM's Laplace transform and moments", function()
  local measures = {
    crm.gamma{alpha = 2, rate = 3},
    crm.gengamma{alpha = 1, sigma = 0.5},
    crm.poisson{alpha = 1.5},
    crm.beta{mass = 2, concentration = 0.3, sigma = 0.2},
    crm.custom{density = function(s) return math.exp(-s * s) / s end},
    crm.gamma{alpha = 0.5} + 0.25 * crm.poisson{alpha = 2},
  }
  for _, mu in ipairs(measures) do
    check_mean(mu, 1200, function(draw) return math.exp(-draw:mass()) end,
      math.exp(-mu:laplace_exponent(1)))
    check_mean(mu, 1200, function(draw) return draw:mass() end, mu:mean())
    check_mean(mu, 1200, squares, mu:cumulant(2))
  end
  check_mean(crm.stable{sigma = 0.4}, 3000, function(draw) return math.exp(-2 * draw:mass()) end,
    math.exp(-2 ^ 0.4))
end)

check.test("two observations from a prior's draw tie as often as the prior says", function()
  local priors = {
    dp{alpha = 0.01}, dp{alpha = 3, base = uniform}, py{alpha = -0.3, sigma = 0.4},
    ngg{alpha = 0.05, sigma = 0.3}, crm.beta{mass = 2, concentration = 1}:normalized(),
  }
  for _, prior in ipairs(priors) do
    check_mean(prior, 2000, squares, 1 - prior:update(0.5):discovery())
  end
end)

check.test("a posterior's draws average to its predictive law", function()
  local data = {"b", "a", "a", "a", "c", "a", "c"}
  local priors = {
    py{alpha = 1, sigma = 0.4}, ngg{alpha = 2, sigma = 0.3},
    (crm.beta{mass = 2, concentration = 1} + crm.gamma{alpha = 1}):normalized(),
  }
  for _, prior in ipairs(priors) do
    local posterior = prior:update(data)
    check.equal(posterior:draw():labels()[2], "a")
    check_mean(posterior, 800, function(draw) return draw:weights()[2] end,
      math.exp(posterior:update("a"):log_evidence() - posterior:log_evidence()))
  end
end)

check.test("atoms lie where the data and the base put them", function()
  local plane = law.mvnormal({5, -5}, {{1, 0}, {0, 1}})
  local draw = dp{alpha = 200, base = plane}:update{{0, 1}}:draw()
  check.equal(draw:atoms():get(1, 2), 1)
  check.within(draw:atoms():column(1):mean(), 5, 0.2)
end)

check.test("the tolerance is met and reported", function()
  for _, tolerance in ipairs{1e-2, 1e-5} do
    local draw = ngg{alpha = 2, sigma = 0.3, base = uniform}:draw{tolerance = tolerance}
    check.within(draw.left_out, 0.55 * tolerance, 0.45 * tolerance)
    check.close(draw:mass(), 1, 1e-12)
  end
end)

check.test("with sigma near 1 the atoms are capped and the total stays right", function()
  local mu, total, runs = crm.gengamma{alpha = 10, sigma = 0.999}, 0, 20
  for _ = 1, runs do
    local draw = mu:draw()
    assert(#draw < 2e5 and draw.left_out > 9)
    total = total + draw:mass()
  end
  check.within(total / runs, 10, 4 * math.sqrt(mu:cumulant(2) / runs))
  local poisson = crm.poisson{alpha = 1e12}
  check.fails("at most", poisson.draw, poisson)
end)
