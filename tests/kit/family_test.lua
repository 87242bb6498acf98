-- Families written in Lua. They run in processes of their own, since a definition is for good.
local check = require "check"
local kit = require "kit.kit"

local PRELUDE = ("package.path = %q .. package.path\n"):format(kit.checkout .. "/tests/?.lua;")
  .. 'local check, core, print = require "check", require "polya.core", function() end\n'
  .. table.concat(kit.blocks("lua")) .. [[
local function restaurant(name, changes)
  local spec = {
    name = name, params = {{name = "alpha", above = 0, default = 2}},
    join = function(_, size) return size end,
    open = function(p) return p.alpha end,
    log_probability = function(p, blocks)
      local sum = blocks.k * math.log(p.alpha) - log_rising(p.alpha, blocks.n)
      for j, size in ipairs(blocks.times) do sum = sum + blocks.labels[j] * log_gamma(size) end
      return sum
    end,
  }
  for key, value in pairs(changes or {}) do spec[key] = value end
  return polya.family(spec)
end
]]

local function case(name, code)
  check.test(name, function()
    check.scratch("case.lua", PRELUDE .. code)
    kit.run("polya --seed 1 --threads 2 case.lua")
  end)
end

check.test("the guide's families pass check-plugin, and have help", function()
  check.scratch("guide.lua", PRELUDE)
  for _, name in ipairs({ "finite", "level" }) do
    check.contains(kit.run("polya --run check-plugin " .. name .. " --plugin guide.lua"), "samples")
  end
  check.contains(kit.run("polya -e 'dofile \"guide.lua\" help(level)'"), "of the level, a priori")
end)

case("a rule agrees with the same rule in C, in every verb and study", [[
local mine, data = restaurant("crp"), tally.counts{9, 5, 2, 1, 1}
check.equal(crp, mine)
check.contains(require "polya.prompt.complete"("crp{al", "al")[1], "alpha")
check.close(mine{}:fit(data).alpha, dp{alpha = 2}:fit(data).alpha, 1e-6)
check.close(mine{}:update(data):expected_new(20), dp{alpha = 2}:update(data):expected_new(20), 0.05)
local evidence = compare({mine = mine{}, dp = dp{alpha = 2}}, data):column("log_evidence")
check.close(evidence[1], evidence[2], 1e-12)
check.within(merging(mine{}, dp{alpha = 2}, data):column("distance"):max(), 0, 1e-12)
local base, x = law.normal(0, 1), {0.5, 0.5, 2}
check.close(mine{base = base}:update(x):log_evidence(),
  dp{alpha = 2, base = base}:update(x):log_evidence(), 1e-12)
save(mine{}:update(data), "crp.polya")
check.equal(restore("crp.polya"), mine{}:update(data))
check.fails("alpha must be", mine, {alpha = -1})
]])

case("a rule serves as a mixture's prior, on the calling thread", [[
local threads = {}
local mine = restaurant("crp", {open = function(p)
  threads.calls = (threads.calls or 0) + 1
  if threads.calls % 200 == 0 then
    local stat <close> = assert(io.open("/proc/thread-self/stat"))
    threads[stat:read("n")] = true
  end
  return p.alpha
end})
local x = law.normal(0, 2):sample(16)
local component = mixture.normal{mean = 0, kappa = 0.2, shape = 2, scale = 1}
local ours = mixture{prior = mine{}, component = component, particles = 256}:update(x)
local theirs = mixture{prior = dp{alpha = 2}, component = component}:update(x)
check.within(ours:log_evidence(), theirs:log_evidence(),
  6 * (ours:evidence_error() + theirs:evidence_error()) + 1e-9)
mine{}:expected_new(10)
local stat <close> = assert(io.open("/proc/self/stat"))
threads.calls = nil
check.equal(threads[stat:read("n")], true)
check.equal(next(threads, next(threads)), nil, "another thread")
]])

case("an error in a weight is the call's error, and the next call is clean", [[
local broken = restaurant("broken",
  {join = function(_, size, n) return n < 5 and size or error("no seat") end})
check.fails("no seat", broken{}.sample, broken{}, 20)
check.fails("no seat", broken{}.expected_new, broken{}, 20)
check.equal(#broken{}:sample(4), 4)
local messages = {[-1] = "must be positive", [math.huge] = "finite number", text = "finite number"}
for value, message in pairs(messages) do
  local odd = restaurant("odd",
    {join = function() return value end, discount = function() return 0 end})
  check.fails(message, odd{}.sample, odd{}, 2000)
end
local picky = restaurant("picky", {check = function(p) assert(p.alpha < 5, "too large") end})
check.fails("too large", picky, {alpha = 6})
]])

case("absurd weights give an answer or an error, never a crash", [[
local function constant(value) return value and function() return value end or nil end
local component = mixture.normal{mean = 0, kappa = 0.2, shape = 2, scale = 1}
local x, answers = law.normal(0, 2):sample(12), 0
local uses = {
  function(m) return m:sample(50) end,
  function(m) return m:update{1, 1, 2}:sample(50) end,
  function(m) return m:update{1, 1, 2}:new_law(3) end,
  function(m) return mixture{prior = m, component = component, particles = 64}:update(x) end,
  function(m) return mixture{prior = m, component = component}:mcmc(x, {iterations = 10}) end,
}
for _, join in ipairs{0, 1e-320, 1e308} do
  for _, open in ipairs{-1, 1e-320, 1e308} do
    for _, sigma in ipairs{false, -1e308, 1 - 1e-16} do
      local odd = restaurant("odd",
        {join = constant(join), open = constant(open), discount = constant(sigma)})
      for _, use in ipairs(uses) do answers = answers + (pcall(use, odd{}) and 1 or 0) end
    end
  end
end
check.equal(answers > 0, true)
]])

case("a model agrees with the joint normal law, and fits", [[
local x = {0.3, 1.2, 2.4}
local joint = law.mvnormal({0, 0, 0}, {{5, 4, 4}, {4, 5, 4}, {4, 4, 5}})
check.close(level{sd = 2}:update(x):log_evidence(), joint:log_pdf(matrix{x})[1], 1e-12)
check.close(level{sd = 2}:fit(x).sd, math.sqrt(1.3 ^ 2 - 1 / 3), 1e-4)
check.equal(#sensitivity(level{sd = 2}, x, {sd = {1, 2, 4}}), 3)
check.fails("a density", compare, {level = level{sd = 1}, dp = dp{alpha = 1}}, x)
local evidences = parallel.map({1, 2}, function(sd) return level{sd = sd}:update(x) end)
check.equal(evidences[2], level{sd = 2}:update(x))
check.equal(core.definitions[2][1], "family")
]])

case("a state keeps its Lua form, survives saving, and is safe from errors", [[
local log = polya.family{
  name = "log", data = "labels",
  init = function() return {sizes = {}, words = {"start"}, flag = false} end,
  observe = function(_, state, words)
    table.insert(state.sizes, #words)
    for _, word in ipairs(words) do
      table.insert(state.words, word)
      assert(word ~= "bad", "a bad word")
    end
  end,
  log_evidence = function(_, state)
    assert(math.type(state.sizes[1]) == "integer")
    assert(state.flag == false and not state.sizes.__list)
    return -100 * #state.sizes - #state.words
  end,
}
local m = log{}:observe{"a", "b"}:observe("c")
check.fails("a bad word", m.observe, m, {"d", "bad"})
check.equal(m:log_evidence(), -204)
save(m, "log.polya")
check.equal(restore("log.polya"):update("e"):log_evidence(), -305)
]])

check.test("a supervised model passes check-plugin", function()
  check.scratch("line.lua", [[
    local function posterior(p, s) return s.xy / (s.xx + p.precision), 1 / (s.xx + p.precision) end
    polya.family{
      name = "line", summary = "A line through 0.", example = "line{}", inputs = "numbers",
      params = {{name = "precision", help = "of the slope", above = 0, default = 1}},
      init = function() return {n = 0, xx = 0, xy = 0, yy = 0} end,
      observe = function(_, s, x, y)
        s.n, s.xx = s.n + #x, s.xx + (x * x):sum()
        s.xy, s.yy = s.xy + (x * y):sum(), s.yy + (y * y):sum()
      end,
      log_evidence = function(p, s)
        local mean, variance = posterior(p, s)
        return (math.log(variance * p.precision) + mean * s.xy - s.yy
          - s.n * math.log(2 * math.pi)) / 2
      end,
      predict = function(p, s, at)
        local mean, variance = posterior(p, s)
        return law.normal(mean * at[1], math.sqrt(1 + variance * at[1] ^ 2))
      end,
    }]])
  check.contains(kit.run("polya --run check-plugin line --plugin line.lua"), "samples")
end)

case("defining a name again replaces the family, and old models keep theirs", [[
local old = restaurant("crp"){}:update{1, 1, 2}
local new = restaurant("crp", {open = function() return 7 end}){}:update{1, 1, 2}
check.close(old:update{3}:prior():update{1, 1, 2}:discovery(), 0.4, 1e-12)
check.close(new:discovery(), 0.7, 1e-12)
check.equal(crp{}.family, "crp")
check.contains(old.family, "replaced")
]])

case("a wrong definition names its cause", [[
check.fails("the name 'dp' is already taken", restaurant, "dp")
check.fails("the name 'string' is already taken", restaurant, "string")
check.fails("a name that Lua allows", restaurant, "my prior")
check.fails("did you mean 'discount'", restaurant, "a", {discuont = print})
check.fails("join must be a function", restaurant, "a", {join = 3})
check.fails("give only one", restaurant, "a", {observe = print})
check.fails("params[1]: unknown field 'abov'", restaurant, "a", {params = {{name = "x", abov = 0}}})
check.fails("comes twice", restaurant, "a", {params = {{name = "x"}, {name = "x"}}})
check.fails("x must be", restaurant, "a", {params = {{name = "x", above = 0, default = -1}}})
check.fails("leave no room", restaurant, "a", {params = {{name = "x", above = 1, below = 0}}})
check.fails("lacks the required function 'open'", polya.family, {name = "a", join = print})
check.fails("lacks the required function 'log_evidence'",
  polya.family, {name = "a", observe = print})
check.fails("expected a table", polya.family)
check.equal(a, nil)
]])
