local check = require "check"

local function gengamma_density(alpha, sigma, rate)
  return function(s) return crm.gengamma{alpha = alpha, sigma = sigma, rate = rate}:density(s) end
end

-- The trapezoid rule in log s.
local function integral(f, from, to)
  local steps = 4000
  local step, sum = math.log(to / from) / steps, 0
  for i = 0, steps do
    local s = from * math.exp(i * step)
    sum = sum + f(s) * s * ((i == 0 or i == steps) and 0.5 or 1)
  end
  return sum * step
end

check.test("closed forms", function()
  local gamma = crm.gamma{alpha = 3, rate = 2}
  check.close(gamma:mean(), 1.5, 1e-14)
  check.close(gamma:laplace_exponent(6), 3 * math.log(4), 1e-14)
  check.close(gamma:cumulant(3, 1), 3 * 2 / 27, 1e-14)
  check.close(gamma:tail(0.5), 3 * 0.21938393439552, 1e-13)
  check.close(crm.gengamma{alpha = 1, sigma = 0.25}:tail(1e-12), 3260.19575639, 1e-10)
  check.close(crm.inverse_gaussian{alpha = 2}:laplace_exponent(8), 8, 1e-14)
  check.close(crm.stable{sigma = 0.5}:laplace_exponent(9), 3, 1e-14)
  check.close(crm.stable{sigma = 0.5}:tail(4), 0.5 / math.sqrt(math.pi), 1e-14)
  check.close(crm.poisson{alpha = 2}:laplace_exponent(1), 2 * (1 - math.exp(-1)), 1e-14)
  check.equal(crm.poisson{alpha = 2}:tail(1), 0)
  local beta = crm.beta{mass = 3, concentration = 1}
  check.close(beta:tail(0.2), -3 * math.log(0.2), 1e-10)
  check.close(beta:cumulant(1, 2), 1.5 * (1 - math.exp(-2)), 1e-10)
  check.close(crm.beta{mass = 3, concentration = 2}:cumulant(2, 1e-10), 1, 1e-9)
  check.close(crm.beta{mass = 3, concentration = -0.4, sigma = 0.5}:mean(), 3, 1e-13)
end)

check.test("tails and transforms are integrals of the density", function()
  local sum = crm.gengamma{alpha = 2, sigma = 0.3, rate = 0.5} + 3 * crm.gamma{alpha = 1, rate = 4}
  for _, mu in ipairs{sum, crm.beta{mass = 2, concentration = 6, sigma = 0.4}} do
    check.close(mu:tail(0.05), integral(function(s) return mu:density(s) end, 0.05, 200), 1e-5)
    check.close(mu:cumulant(2, 3),
      integral(function(s) return s * s * math.exp(-3 * s) * mu:density(s) end, 1e-12, 200), 1e-8)
    check.close(mu:laplace_exponent(2) - mu:laplace_exponent(1),
      integral(function(u) return mu:cumulant(1, u) end, 1, 2), 1e-7)
  end
end)

check.test("a custom density agrees with the family that it copies", function()
  local cases = {
    {gengamma_density(2, 0.5, 1), crm.gengamma{alpha = 2, sigma = 0.5}},
    {gengamma_density(1, 0.99, 1e6), crm.gengamma{alpha = 1, sigma = 0.99, rate = 1e6}},
    {function(s) return s < 1 and 1.5 / s / math.sqrt(1 - s) or 0 end,
      crm.beta{mass = 3, concentration = 0.5}},
    {function(s) return 0.5 * s ^ -1.5 / math.sqrt(math.pi) end, crm.stable{sigma = 0.5}},
  }
  for i, case in ipairs(cases) do
    local custom, named = crm.custom{density = case[1]}, case[2]
    check.close(custom:tail(1e-7), named:tail(1e-7), 1e-7, "tail " .. i)
    check.close(custom:laplace_exponent(3), named:laplace_exponent(3), 1e-7, "exponent " .. i)
    check.close(custom:cumulant(4, 2), named:cumulant(4, 2), 1e-7, "cumulant " .. i)
  end
end)

check.test("a custom density may have steps and gaps, and is tabulated only once", function()
  local calls = 0
  local mu = crm.custom{density = function(s)
    calls = calls + 1
    return (s > 0.3 and s < 1) and 2 or (s > 2 and s < 2.5) and 1 or 0
  end}
  local before = calls
  check.close(mu:tail(0), 1.9, 1e-8)
  check.close(mu:mean(), 0.91 + 1.125, 1e-8)
  check.equal(mu:draw().left_out, 0)
  check.equal(calls, before)
end)

check.test("a custom density may cancel near 0, as people write them", function()
  local planck = crm.custom{density = function(s) return 1 / (math.exp(s) - 1) end}
  check.close(planck:mean(), math.pi ^ 2 / 6, 1e-9)
  local mu = crm.custom{density = function(s) return (1 - math.exp(-s)) * math.exp(-s) / s ^ 2 end}
  check.close(mu:mean(), math.log(2), 1e-9)
  check.close(mu:tail(1e-30) - mu:tail(1e-20), 10 * math.log(10), 1e-6)
end)

check.test("a density that depends on the place", function()
  local mu = crm.custom{base = law.uniform(0, 1),
    density = function(s, x) return 5000 * math.exp(-s * (1 + x)) / s end}
  check.close(mu:mean(), 5000 * math.log(2), 1e-6)
  local draw = mu:draw()
  -- The standard deviation is under 25.
  check.within((draw:atoms() * draw:weights()):sum(), 5000 * (1 - math.log(2)), 100)
  check.fails("only a homogeneous CRM", mu.normalized, mu)
end)

check.test("sums and multiples", function()
  local a, b = crm.gamma{alpha = 1}, crm.gamma{alpha = 2}
  check.close((a + b):tail(0.3), crm.gamma{alpha = 3}:tail(0.3), 1e-14)
  check.close((4 * b):cumulant(3, 1), crm.gamma{alpha = 2, rate = 0.25}:cumulant(3, 1), 1e-14)
  check.close((b / 4):tail(0.3), b:tail(1.2), 1e-14)
  check.close((a + b):scaled():mean(), 1, 1e-14)
  check.equal(tostring(a * 2 * 3), "6 * crm.gamma{alpha = 1, rate = 1}")
end)

check.test("what does not exist is an error that says so", function()
  local stable, poisson = crm.stable{sigma = 0.5}, crm.poisson{alpha = 1}
  check.fails("is infinite", stable.mean, stable)
  check.fails("is infinite", stable.scaled, stable)
  check.fails("is infinite", stable.tail, stable, 0)
  check.fails("finite mean", distance, stable, poisson)
  check.fails("finitely many jumps", poisson.normalized, poisson)
  check.fails("above -sigma", crm.beta, {mass = 1, concentration = -0.5, sigma = 0.25})
  local on_line = crm.gamma{alpha = 1, base = law.normal(0, 1)}
  check.fails("on labels", function() return poisson + on_line end)
  check.fails("only by a number", function() return poisson * poisson end)
  check.fails("not a CRM", function() return poisson + stable:normalized() end)
end)

check.test("a bad density is refused with the cause", function()
  local function custom(density) return crm.custom{density = density} end
  check.fails("negative", custom, function(s) return (1 - s) / s end)
  check.fails("not a number", custom, function(s) return math.sqrt(1 - s) end)
  check.fails("more slowly than s^-2", custom, function(s) return math.exp(-s) / s ^ 2 end)
  check.fails("infinitely many large jumps", custom, function(s) return 1 / s end)
  check.fails("0 at every size", custom, function() return 0 end)
  check.fails("too rough", custom, function() return math.random() end)
  check.fails("on purpose", custom, function() error("on purpose") end)
end)
