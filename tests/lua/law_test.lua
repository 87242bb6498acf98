-- Laws on the line: figures from mpmath, and one set of properties that every law must have.
local check = require "check"

-- A law, a point, and there its log density and the probability above.
local FIGURES = {
  { law.normal(1, 2), 0.3, -1.6733357137646181, 0.6368306511756191 },
  { law.normal(1, 2), 31, -114.11208571376461, 3.6709661993127508e-51 },
  { law.uniform(-1, 3), 2, -math.log(4), 0.25 },
  { law.exponential(2), 50, math.log(2) - 100, math.exp(-100) },
  { law.gamma(2.5, 2), 0.7, -0.48682733498115444, 0.73078648658875855 },
  { law.gamma(0.001, 1), 1e-05, 4.5942236541214045, 0.010876955304217331 },
  { law.gamma(2.5, 2), 200, -390.60433886925102, 1.1568807904873444e-170 },
  { law.gamma(900000, 1), 901000, -8.3302685167873065, 0.14592915846861623 },
  { law.beta(2.5, 7), 0.2, 1.0723811617778392, 0.6325034800959769 },
  { law.beta(1, 0.001), 0.9, -4.6074727710810848, 0.99770006382255327 },
  { law.beta(300, 700), 0.4, -18.419436047707627, 2.348949551511577e-11 },
  { law.student(4.5, 1, 2), 2, -1.8158927283435002, 0.32027475103702358 },
  { law.student(0.1, 1, 2), 1e+30, -79.092335893262515, 0.00044733714402729808 },
  { law.student(3, 1, 2), 1e+50, -457.2412413294166, 8.8212623267486709e-150 },
  { law.student(1000, 1, 2), 13, -19.313591204287256, 1.3776845866887345e-09 },
  { law.student(40, 1, 2), 1.002, -1.6183355757103031, 0.49960354314302868 },
  { law.lognormal(1, 0.5), 4, -1.9105323806306669, 0.21988291048777586 },
  { law.cauchy(1, 3), 2, -2.3487026901753363, 0.39758361765043326 },
  { law.cauchy(1, 3), 1e+20, -92.149521316943122, 9.5492965855137196e-21 },
  { law.poisson(4), 2, -1.920558458320164, 0.76189669444645569 },
  { law.poisson(1000), 1200, -23.249914548281108, 3.8849395709879235e-10 },
}

check.test("densities, tails and quantiles match mpmath", function()
  for _, figure in ipairs(FIGURES) do
    local subject, x, log_pdf, above = table.unpack(figure)
    local name = tostring(subject)
    check.close(subject:log_pdf(x), log_pdf, 1e-13, name)
    check.close(subject:survival(x), above, 1e-12, name)
    check.within(subject:cdf(x), 1 - above, 1e-13, name)
    check.close(subject:upper_quantile(subject.discrete and above * 1.001 or above), x, 1e-12, name)
  end
end)

local function family(count, make)
  local laws = {}
  for i = 1, count do
    laws[i] = make(i)
  end
  return laws
end

local normals = family(600, function(i) return law.normal(3 * math.sin(i), 0.2 + i / 600) end)
local students = family(9, function(i) return law.student(4 + i, i, 1 / i) end)

local LAWS = {
  law.normal(1000, 2),
  law.uniform(-1, 3),
  law.exponential(2),
  law.gamma(0.3, 2),
  law.gamma(200, 0.5),
  law.beta(0.7, 3),
  law.beta(80, 60),
  law.lognormal(1, 0.5),
  law.student(7, 1, 2),
  law.cauchy(1, 3),
  law.poisson(0.4),
  law.poisson(40),
  law.poisson(1e5),
  law.empirical({ 3, -1, 3, 0.5, 7 }, { 1, 2, 3, 4, 0 }),
  law.mixture({ law.normal(0, 1), law.gamma(2, 1), law.uniform(20, 21) }, { 3, 1, 1 }),
  law.mixture({ law.mixture { law.poisson(3), law.normal(0, 1) }, law.empirical { 0.5, 2 } }),
  law.mixture(normals),
  law.mixture(students),
}

local function for_each_law(name, body)
  for _, subject in ipairs(LAWS) do
    check.test(("%s: %s"):format(subject, name), function() body(subject) end)
  end
end

local function grid(count)
  return family(count, function(i) return (i - 0.5) / count end)
end

for_each_law("a quantile is the least point that reaches p", function(subject)
  for _, p in ipairs { 1e-40, 1e-6, 0.02, 0.31, 0.5, 0.77, 0.9999 } do
    local x, y = subject:quantile(p), subject:upper_quantile(p)
    local slack = 1e-15 * math.max(math.abs(x), math.abs(y)) + 1e-300
    assert(subject:cdf(x - slack) <= p * (1 + 1e-12) and subject:cdf(x + slack) >= p * (1 - 1e-12))
    assert(subject:survival(y + slack) <= p * (1 + 1e-12))
    assert(subject:survival(y - slack) >= p * (1 - 1e-12))
  end
  local ends = subject:support()
  check.equal(subject:cdf(ends[2]), 1)
  check.equal(subject:cdf(ends[1] - 1e-9), 0)
end)

for_each_law("pdf is the jump or the slope of the CDF", function(subject)
  local is_atom = {}
  for _, atom in ipairs(subject:atoms()) do
    is_atom[atom] = true
  end
  for _, x in ipairs(subject:quantile { 0.11, 0.43, 0.9 }) do
    local step = 1e-7 * math.abs(x) + 1e-12
    local rise = subject:cdf(x + step) - subject:cdf(x - step)
    check.close(subject:pdf(x), is_atom[x] and rise or rise / (2 * step), 1e-6)
  end
end)

for_each_law("whole arrays agree with single numbers", function(subject)
  local p = grid(30000)
  p[1], p[2], p[3] = 0, 1, 0.5
  local x = subject:quantile(p)
  for verb, at in pairs { quantile = p, upper_quantile = p, cdf = x, survival = x, pdf = x } do
    local values = subject[verb](subject, at)
    for _, step in ipairs { 1, 149 } do
      for i = 1, 200 * step, step do
        local want = subject[verb](subject, at[i])
        if values[i] ~= want then check.close(values[i], want, 1e-13, verb .. " at " .. at[i]) end
      end
    end
  end
end)

for_each_law("draws follow the CDF and the moments", function(subject)
  local count = 40000
  local drawn = law.empirical(subject:sample(count))
  for _, x in ipairs(subject:quantile(grid(50))) do
    check.within(drawn:cdf(x), subject:cdf(x), 2.2 / math.sqrt(count))
  end
  if tostring(subject):find "cauchy" then return end
  check.within(drawn:mean(), subject:mean(), 4.5 * subject:sd() / math.sqrt(count))
  check.close(drawn:sd(), subject:sd(), 0.04)
end)

for_each_law("atoms and the diffuse part add up to the law", function(subject)
  local atoms, weights, diffuse = subject:atoms(), subject:weights(), subject:diffuse()
  local x, below, mass = subject:quantile(0.6), 0, 0
  for i, weight in ipairs(weights) do
    below, mass = below + (atoms[i] <= x and weight or 0), mass + weight
  end
  check.equal(subject.discrete, diffuse == nil)
  check.close(below + (diffuse and (1 - mass) * diffuse:cdf(x) or 0), subject:cdf(x), 1e-12)
end)

check.test("pooled components agree with the sum of their laws, far into the tails", function()
  for _, laws in ipairs { normals, students } do
    local weights = family(#laws, function(i) return i % 4 end)
    local mixed = law.mixture(laws, weights)
    for _, verb in ipairs { "pdf", "cdf", "survival" } do
      for _, x in ipairs { -25, 0.3, 4, 25 } do
        local sum, total = 0, 0
        for i, part in ipairs(laws) do
          sum, total = sum + weights[i] * part[verb](part, x), total + weights[i]
        end
        check.close(mixed[verb](mixed, x), sum / total, 1e-12, verb)
      end
    end
  end
  local twins = law.mixture(family(5, function() return law.normal(0, 1) end))
  check.close(twins:log_pdf(100), law.normal(0, 1):log_pdf(100), 1e-15)
end)

check.test("moments match their closed forms", function()
  for _, case in ipairs {
    { law.uniform(-1, 3), 1, 4 / 3 },
    { law.gamma(3, 2), 1.5, 0.75 },
    { law.beta(2, 3), 0.4, 0.04 },
    { law.student(4, 1, 3), 1, 18 },
    { law.lognormal(0, 1), math.exp(0.5), math.exp(2) - math.exp(1) },
    { law.empirical({ 1e9 + 1, 1e9 + 5 }, { 3, 1 }), 1e9 + 2, 3 },
    { law.mixture({ law.normal(0, 1), law.poisson(4) }, { 3, 1 }), 1, 4.75 },
    { law.mixture(family(4, function(i) return law.student(4, i) end)), 2.5, 3.25 },
  } do
    check.close(case[1]:mean(), case[2], 1e-14)
    check.close(case[1]:sd() ^ 2, case[3], 1e-14)
  end
end)

check.test("moments that do not exist say so", function()
  local cauchy, heavy = law.cauchy(0, 1), law.student(2)
  check.fails("mean of a Cauchy law does not exist", cauchy.mean, cauchy)
  check.fails("needs df above 2", heavy.sd, heavy)
  check.fails("does not exist", heavy.sd, law.mixture { heavy, heavy, heavy, heavy })
  check.fails("does not exist", heavy.mean, law.mixture { heavy, cauchy })
  check.fails("too large", heavy.mean, law.lognormal(0, 100))
  check.equal(law.mixture({ law.normal(2, 1), cauchy }, { 1, 0 }):mean(), 2)
end)

check.test("quantiles of equal weights are not thrown by rounding", function()
  local ten = law.empirical { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 }
  local mixed = law.mixture(family(10, law.empirical))
  for i = 1, 10 do
    check.equal(ten:quantile(i * 0.1), i)
    check.equal(mixed:quantile(i * 0.1), i)
  end
end)

check.test("extreme parameters give numbers and print nothing", function()
  local script = check.scratch("extreme.lua", [[
    local sizes = { 1e-8, 1e-3, 1, 20.5, 1e6, 1e13 }
    for _, a in ipairs(sizes) do for _, b in ipairs(sizes) do
      for _, l in ipairs { law.beta(a, b), law.gamma(a, b), law.student(a), law.poisson(a) } do
        local at = { -1e308, 0, 5e-324, 1e-300, 0.3, 1, 1e308 }
        local p = { 1e-300, 0.3, 1 - 1e-12 }
        for _, values in ipairs { l:quantile(p), l:cdf(at), l:pdf(at), l:sample(20) } do
          for _, value in ipairs(values) do assert(value == value, tostring(l)) end
        end
      end
    end end]])
  check.equal(check.shell(check.program .. " " .. check.quote(script)), "")
end)

check.test("results do not depend on the number of threads", function()
  local script = check.quote([[
    local l = law.gamma(2.5, 1)
    local x = l:sample(100000)
    for _, v in ipairs { x, l:pdf(x), l:quantile(l:cdf(x)) } do
      print(("%a %a"):format(v[99999], law.empirical(v):mean()))
    end]])
  local function run(threads)
    return check.shell(("%s --seed 3 --threads %d -e %s"):format(check.program, threads, script))
  end
  check.contains(run(1), "0x1.")
  check.equal(run(1), run(3))
end)

check.test("bad input names its cause", function()
  local normal = law.normal(0, 1)
  check.fails("sd must be", law.normal, 0, 0)
  check.fails("b is 1, but must be above a = 2", law.uniform, 2, 1)
  check.fails("x is empty", law.empirical, {})
  check.fails("x[2]", law.empirical, { 1, 0 / 0 })
  check.fails("weights[2]", law.empirical, { 1, 2 }, { 1, -1 })
  check.fails("weights sum to 0", law.empirical, { 1, 2 }, { 0, 0 })
  check.fails("weights has length 1", law.mixture, { normal, normal }, { 1 })
  check.fails("laws[2] is 3", law.mixture, { normal, 3 })
  check.fails("laws[2] has dimension 2", law.mixture, { normal, law.empirical { { 1, 2 } } })
  check.fails("p must be", normal.quantile, normal, 1.5)
  check.fails("can be listed", normal.atoms, law.poisson(1e15))
end)

check.test("endless nesting is refused", function()
  for width, cause in ipairs { "nest at most", "too many components" } do
    check.fails(cause, function()
      local nested = law.normal(0, 1)
      for _ = 1, 1000 do
        nested = law.mixture(family(width, function() return nested end))
      end
    end)
  end
end)

check.test("laws print their parameters and compare by them", function()
  check.equal(tostring(law.student(3)), "student(df = 3, location = 0, scale = 1)")
  assert(law.gamma(2, 1) == law.gamma(2, 1) and law.gamma(2, 1) ~= law.gamma(2, 3))
  assert(law.empirical { 2, 1, 2 } == law.empirical({ 1, 2 }, { 1, 2 }))
end)

check.test("every law and measure is restored exactly", function()
  local path, joint = check.scratch("law.json"), law.mvnormal({ 0, 1 }, { { 1, 2 }, { 2, 4 } })
  for _, value in ipairs { joint, measure({ { 1, 2 } }, { 0.1 }), table.unpack(LAWS) } do
    save(value, path)
    assert(restore(path) == value, tostring(value))
  end
end)

check.test("a mixture of many narrow bumps keeps both tails", function()
  seed(2)
  local bumps = {}
  for i, centre in ipairs(law.normal(0, 10):sample(200)) do
    bumps[i] = law.normal(centre, i % 50 == 0 and 1 or 0.05)
  end
  local mixed = law.mixture(bumps)
  for _, verb in ipairs { "cdf", "survival" } do
    for _, x in ipairs(array.linspace(-33, 33, 67)) do
      local sum = 0
      for _, bump in ipairs(bumps) do sum = sum + bump[verb](bump, x) end
      check.within(mixed[verb](mixed, x), sum / 200, 1e-12 * sum / 200 + 1e-280, verb .. x)
    end
  end
end)
