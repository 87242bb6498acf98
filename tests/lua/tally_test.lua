local check = require "check"

local function joined(list)
  local words = {}
  for i = 1, #list do words[i] = type(list[i]) == "number" and ("%g"):format(list[i]) or list[i] end
  return table.concat(words, " ")
end

local function shape(t)
  local spectrum = t:spectrum()
  return joined(spectrum.times) .. " | " .. joined(spectrum.labels)
end

check.test("every form gives the same counts", function()
  for _, t in ipairs {
    tally{4, 1, 3, 4, 2, 4, 3, 4}, tally({4, 3, 2, 1, 4, 9}, {1, 2, 1, 1, 3, 0}),
    tally.counts{1, 1, 2, 4}, tally.spectrum{2, 1, [4] = 1}, tally.spectrum{2, 1, 0, 1},
    tally.spectrum({4, 1, 2, 1, 0}, {1, 1, 1, 1, 50}), tally.spectrum(tally.counts{4, 1, 0, 2, 1}),
  } do
    check.equal(t.n, 8)
    check.equal(t.k, 4)
    check.equal(joined(t:values()), "1 2 3 4")
    check.equal(joined(t:counts()), "1 1 2 4")
    check.equal(shape(t), "1 2 4 | 2 1 1")
  end
end)

check.test("values are sorted, and strings stay apart from numbers", function()
  local t = tally{"7", 7, "007", 7.0, -0.0, 0}
  check.equal(joined(t:values()), "0 7 007 7")
  check.equal(joined(t:counts()), "2 2 1 1")
  check.equal(tally{"b", "a", "b"}, tally{"a", "b", "b"})
  local points = tally{{1, 2}, {0, 5}, {1, 2}, {-0.0, 5}, {1, 0}}
  check.equal(points:values(), matrix{{0, 5}, {1, 0}, {1, 2}})
  check.equal(joined(points:counts()), "2 1 2")
end)

check.test("a spectrum may have a trillion labels", function()
  local t = tally.spectrum{[1] = 1e12, [1e9] = 3}
  check.equal(t.k, 1e12 + 3)
  check.equal(t:subsample(1e11).n, 1e11)
  check.equal(t:subsample(1e11).listed, false)
  check.equal(pcall(t.counts, t), false)
end)

check.test("bad counts are refused", function()
  check.fails("-1", tally, {"a"}, {-1})
  check.fails("1.5", tally.counts, {1.5})
  check.fails("must match", tally, {"a", "b"}, {1})
  check.fails("the key 0", tally.spectrum, {[0] = 3})
  check.fails("-2 at [3]", tally.spectrum, {[3] = -2})
  check.fails("at most 1e+15", tally.spectrum, {[1e9] = 1e9})
  check.fails("only 2 observations", function() return tally{1, 2}:subsample(3) end)
  check.equal(pcall(tally, {0 / 0}), false)
  check.equal(tally{}.n, 0)
end)

check.test("subsamples follow the law found by enumeration", function()
  local items, exact, draws = {1, 2, 3, 3, 4, 4, 5, 5, 5, 5}, {}, 6000
  for subset = 0, 1023 do
    local taken = {}
    for i = 1, 10 do taken[#taken + 1] = subset >> (i - 1) & 1 == 1 and items[i] or nil end
    if #taken == 5 then exact[shape(tally(taken))] = (exact[shape(tally(taken))] or 0) + 1 / 252 end
  end
  for _, whole in ipairs { tally(items), tally.spectrum(tally(items)) } do
    local seen = {}
    for _ = 1, draws do
      local key = shape(whole:subsample(5))
      seen[key] = (seen[key] or 0) + 1 / draws
    end
    for key, chance in pairs(exact) do
      check.within(seen[key] or 0, chance, 4 * math.sqrt(chance / draws), key)
    end
  end
end)

check.test("a large spectrum thins binomially", function()
  local spectrum = tally.spectrum{[3] = 1e10}:subsample(6e9):spectrum()
  for times, chance in ipairs { 0.384, 0.096, 0.008 } do
    check.within(spectrum.labels[times], 1e10 * chance, 4 * math.sqrt(1e10 * chance))
  end
end)

check.test("a subsample does not depend on the order of the data", function()
  local forward, backward = {}, {}
  for i = 1, 300 do forward[i], backward[301 - i] = "w" .. i * i % 37, "w" .. i * i % 37 end
  seed(5)
  local first = tally(forward):subsample(40)
  seed(5)
  check.equal(tally(backward):subsample(40), first)
end)
