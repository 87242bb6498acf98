local check = require "check"

local normal = law.normal(0, 1)

-- Definition 3, by the midpoint rule in log s.
local function w_star(a, b, from, to)
  local sizes = array.logspace(from, to, 20001)
  local gaps = (a:tail(sizes) - b:tail(sizes)):abs()
  return (gaps * sizes):sum() * math.log(to / from) / 20000
end

check.test("reference values between CRMs", function()
  check.close(distance(crm.poisson{alpha = 2}, crm.poisson{alpha = 5}), 3, 1e-12)
  check.close(distance(crm.gengamma{alpha = 2, sigma = 0.3, base = normal},
    crm.gamma{alpha = 1, rate = 0.4, base = law.normal(1, 2)}), 3.1343482, 1e-6)
  local custom = crm.custom{density = function(s)
    return 2 / math.sqrt(math.pi) * s ^ -1.5 * math.exp(-s)
  end}
  check.close(distance(custom, crm.gamma{alpha = 3}), 1.6320274, 1e-6)
end)

check.test("root finding and panels give the same W*, however the tails cross", function()
  local function random_crm()
    return crm.gengamma{alpha = 10 ^ (2 * math.random() - 1), rate = 10 ^ (3 * math.random() - 1.5),
      sigma = math.max(0, 1.2 * math.random() - 0.25)}
  end
  for _ = 1, 300 do
    local a, b = random_crm(), random_crm()
    if math.random() < 0.5 then a, b = a:scaled(), b:scaled() end
    -- A sum is not known to be gamma, so it takes the general route.
    check.close(distance(a, b), distance(a + a, b + b) / 2, 1e-7, ("%s, %s"):format(a, b))
  end
end)

check.test("W* is the integral of the gap between the tails", function()
  local beta = crm.beta{mass = 2, concentration = 3, sigma = 0.2}
  local gamma = crm.gamma{alpha = 5, rate = 3}
  check.close(distance(beta, gamma), w_star(beta, gamma, 1e-14, 20), 1e-5)
  local poisson = 0.4 * crm.poisson{alpha = 3}
  check.close(distance(poisson, gamma), w_star(poisson, gamma, 1e-9, 20), 1e-3)
end)

check.test("coupled draws lie between Proposition 2 and Theorem 4", function()
  local a = crm.gamma{alpha = 3, rate = 2, base = law.uniform(0, 1)}
  local b = crm.gengamma{alpha = 1, sigma = 0.25, rate = 0.5, base = law.uniform(0.4, 1.4)}
  local sizes = array.logspace(50, 1e-7, 4000)
  local tails = {a:tail(sizes):totable(), b:tail(sizes):totable()}
  local distances = {}
  for run = 1, 400 do
    -- Ferguson and Klass's series for both, from the same arrivals and the same uniforms.
    local atoms, weights, places, arrival = {{}, {}}, {{}, {}}, {1, 1}, 0
    for i = 1, 60 do
      arrival = arrival - math.log(1 - math.random())
      local x = math.random()
      for side = 1, 2 do
        while places[side] < #sizes and tails[side][places[side]] < arrival do
          places[side] = places[side] + 1
        end
        atoms[side][i], weights[side][i] = x + 0.4 * (side - 1), sizes[places[side]]
      end
    end
    distances[run] = distance(measure(atoms[1], weights[1]), measure(atoms[2], weights[2]))
  end
  local mean, margin = array(distances):mean(), 3 * array(distances):sd() / 20
  local bounds = distance.detail(a, b)
  assert(bounds.lower < mean - margin and mean + margin < bounds.value)
end)

check.test("jumps that depend on the place, against Remark 2", function()
  local uniform = law.uniform(0, 1)
  local varying = crm.custom{base = uniform,
    density = function(s, x) return math.exp(-s * (1 + 3 * x)) / s end}
  local even = crm.gengamma{alpha = 1, sigma = 0.2, rate = 2, base = uniform}
  local mean, places, shares, jumps = math.log(4) / 3, {}, {}, 0
  for i = 1, 500 do
    local x = (i - 0.5) / 500
    local rate = 1 + 3 * x
    places[i], shares[i] = x, 1 / (500 * rate * mean)
    local here = crm.gamma{alpha = mean * rate, rate = rate, base = uniform}
    jumps = jumps + shares[i] * distance(here, even)
  end
  local atoms = (mean + even:mean()) / 2 * distance(law.empirical(places, shares), uniform)
  local got = distance.detail(varying, even)
  check.within(got.value, atoms + jumps, got.error)
  assert(got.error < 2e-3 * got.value)
end)

check.test("a sum on two bases far apart is two separate problems", function()
  local left, right = law.uniform(0, 1), law.uniform(50, 51)
  local function gamma(rate, base) return crm.gamma{alpha = rate, rate = rate, base = base} end
  local got = distance.detail(gamma(1, left) + gamma(2, right), gamma(1.5, left) + gamma(5, right))
  local want = distance(gamma(1, left), gamma(1.5, left))
    + distance(gamma(2, right), gamma(5, right))
  check.within(got.value, want, got.error)
end)

check.test("the bound for fixed jumps that are not known to be gamma", function()
  local data = tally.counts{3, 1}
  local half = crm.gengamma{alpha = 1, sigma = 0.5}
  local got = distance.detail((half + half):normalized():update(data), dp{alpha = 2}:update(data))
  check.equal(got.kind, "upper bound")
  local masses, want = ngg{alpha = 2, sigma = 0.5}:update(data):latent_mass(), 0
  for i = -20, 20 do
    local z = i / 5
    local mass = masses:quantile(normal:cdf(z))
    local c = mass + 3
    local bound = distance(crm.gengamma{alpha = mass, sigma = 0.5} / c, crm.gamma{alpha = 2} / 6)
    for _, count in ipairs{3, 1} do
      bound = bound + distance(law.gamma(count - 0.5, c), law.gamma(count, 6), {metric = "w1"})
    end
    want = want + bound * normal:pdf(z) / 5
  end
  check.close(got.value, want, 1e-3)
  local exact = distance.detail(ngg{alpha = 2, sigma = 0.5}:update(data),
    dp{alpha = 2}:update(data))
  check.close(got.lower, exact.lower, 1e-6)
end)
