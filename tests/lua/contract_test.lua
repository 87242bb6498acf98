-- What the host does for every declared function and family.
local check = require "check"
local core = require "polya.core"

check.test("a refusal names the function, the argument, what is allowed and the value", function()
  check.fails("ngg: sigma must be a number in [0, 1), but is 1.5", ngg, { alpha = 1, sigma = 1.5 })
  check.fails("unknown field 'sigam'; did you mean 'sigma'?", ngg, { alpha = 1, sigam = 0.5 })
  check.fails("alpha is missing", dp, {})
  check.fails("but is nan", dp, { alpha = 0 / 0 })
  check.fails('but is "2"', dp, { alpha = "2" })
  check.fails("named fields, as in {alpha = ...}", dp, { 2 })
end)

check.test("an error is placed at the user's line, past the standard library", function()
  local line = debug.getinfo(1, "l").currentline + 1
  local _, message = pcall(function() merging(dp { alpha = 1 }, dp { alpha = 2 }, { 1, 0 / 0 }) end)
  check.contains(message, ("contract_test.lua:%d: "):format(line))
end)

check.test("bad data name their position and leave the model as it was", function()
  local m = dp { alpha = 1 }:update { "a", "b" }
  local before = m:update {}
  check.fails("data[2] is missing", m.observe, m, { "a", nil, "c" })
  check.fails("data[3] is missing", m.observe, m, { "a", "c", 0 / 0 })
  check.fails("data[2]", m.observe, m, { 1, math.huge })
  check.fails("data[2] must be", m.observe, m, { "a", true })
  check.equal(m, before)
end)

check.test("a table that holds itself is refused", function()
  local loop = {}
  loop[1] = loop
  check.fails("holds itself", array, loop)
end)

check.test("integers that no double holds stay different labels", function()
  check.equal(dp { alpha = 1 }:update { (1 << 60) + 1, (1 << 60) + 2, (1 << 60) + 1 }.k, 2)
end)

check.test("observe returns its model, and leaves other holders of it alone", function()
  local m = dp { alpha = 1 }
  local ranking = compare({ only = m }, { 1, 1, 2 })
  check.equal(rawequal(m:observe { 1, 2 }, m), true)
  check.equal(m.n, 2)
  check.equal(ranking:posterior().n, 3)
end)

check.test("models are read-only, and methods need their colon", function()
  local m = dp { alpha = 1 }
  check.fails("read-only", function() m.alpha = 2 end)
  check.fails("call it with a colon", m.update, { 1 })
  check.equal(m:params().alpha, 1)
end)

check.test("a value whose finaliser was called by hand is refused", function()
  local m = dp { alpha = 1 }
  getmetatable(m).__gc(m)
  check.fails("gone", tostring, m)
end)

check.test("a law as a parameter waits for MCMC", function()
  local m = dp { alpha = law.gamma(2, 1) }
  check.fails("only MCMC can learn", m.update, m, { 1 })
  check.fails("only MCMC can learn", m.discovery, m)
  check.fails("only MCMC can learn", distance, m, dp { alpha = 1 })
end)

check.test("fit holds fixed parameters, and names a boundary", function()
  local counts = tally.spectrum { 30, 8, 3, [19] = 1 }
  local held = py { alpha = 1, sigma = 0.25 }:fit(counts, { fixed = { "sigma" } })
  check.equal(held.sigma, 0.25)
  for _, factor in ipairs { 0.999, 1.001 } do
    local nearby = py { alpha = held.alpha * factor, sigma = 0.25 }:update(counts)
    assert(nearby:log_evidence() < held:log_evidence())
  end
  check.fails("did you mean 'sigma'", held.fit, held:prior(), counts, { fixed = { "sgma" } })
  check.fails("already seen data", held.fit, held, counts)
  local even = ngg { alpha = 1, sigma = 0.5 }:fit(tally.counts { 9, 10, 11, 10 })
  check.equal(even.sigma, 0)
  check.equal(even.note, "fitted on the boundary sigma = 0")
end)

check.test("fit finds one optimum from far apart, on 10^11 observations", function()
  local counts = tally.spectrum { [1] = 1e10, [2] = 2e9, [100] = 1e9 }
  local low, high = py { alpha = 1, sigma = 0.5 }:fit(counts),
    py { alpha = 1e6, sigma = 0.1 }:fit(counts)
  check.within(low:log_evidence(), high:log_evidence(), 0.1)
end)

check.test("seed repeats both generators", function()
  local function draws() return law.normal(0, 1):sample(2)[2] + math.random() end
  seed(7)
  local first = draws()
  assert(draws() ~= first)
  seed(7)
  check.equal(draws(), first)
  check.equal(seed(), 7)
end)

check.test("a loop that drops large values stays flat in memory", function()
  local most = 0
  for _ = 1, 200 do
    array.linspace(0, 1, 250000)
    most = math.max(most, core.bytes_in_use())
  end
  assert(most - core.bytes_in_use() < 100e6 and most < 300e6, most)
end)

check.test("deleting a plugin removes its family and nothing else", function()
  local copy = check.quote(check.scratch("without-py"))
  local output, code = check.shell(("mkdir %s && cd %s && cp -r bin lib share %s && cd %s"
    .. " && rm lib/polya/plugins/py.so && bin/polya -e %s")
      :format(copy, check.quote(check.build), copy, copy,
    check.quote "print(py, distance(dp{alpha = 3}, ngg{alpha = 3, sigma = 0.5}) > 0.5)"))
  check.equal(output, "nil\ttrue\n")
  check.equal(code, 0)
end)

-- A sanitizer's shadow memory does not fit under such a limit.
if not check.shell("ldd " .. check.program):find("san%.so") then
  check.test("under 1 GB, dropped values make room, and BLAS does not hang", function()
    local script = check.scratch("limited.lua", [[
      print(select(2, pcall(array.fill, 0, 2e8)):match("GB are available"))
      local held = array.fill(0, 6e7)
      held = nil
      held = array.fill(1, 6e7)
      print(gp{kernel = kernel.rbf{}, noise_sd = 1}:update({1, 2}, {1, 2}).n, #held)]])
    local command = "ulimit -v 1000000; timeout 60 %s --threads 2 %s"
    check.equal(check.shell(("export OPENBLAS_NUM_THREADS=2; " .. command)
      :format(check.program, script)),
      "GB are available\n2\t60000000\n")
  end)
end
