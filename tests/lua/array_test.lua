local check = require "check"

check.test("summaries agree with their definitions", function()
  local x = array { 2, 4, 4, 4, 5, 5, 7, 9 }
  check.equal(x:sum(), 40)
  check.equal(x:mean(), 5)
  check.close(x:sd(), math.sqrt(32 / 7), 1e-15)
  check.equal(x:min(), 2)
  check.equal(x:max(), 9)
  check.equal(x:quantile { 0, 0.5, 1 }, array { 2, 4.5, 9 })
  check.close(x:quantile(0.9), 7.6, 1e-15)
end)

check.test("summaries survive extreme scales", function()
  check.close(array { 1e308, 1.5e308 }:mean(), 1.25e308, 1e-15)
  check.close(array { 1e200, 3e200 }:sd(), math.sqrt(2) * 1e200, 1e-15)
  check.close(array { 1e-200, 3e-200 }:sd(), math.sqrt(2) * 1e-200, 1e-15)
  check.close((1e9 + array { 1, 2, 3 }):sd(), 1, 1e-15)
  check.close(array.linspace(1, 1e5, 1e5):sd(), math.sqrt(1e5 * (1e5 + 1) / 12), 1e-14)
  check.equal(array.fill(0.1, 10001):sd(), 0)
  check.close(array.fill(0.1, 1e6):sum(), 1e5, 1e-14)
end)

check.test("a missing number is an error that gives its row", function()
  local x = array { 1, 0 / 0, 3 }
  for _, verb in ipairs { "sum", "mean", "sd", "min", "max" } do
    check.fails("row 2", x[verb], x)
  end
  check.fails("row 2", x.quantile, x, 0.5)
  check.equal(x:missing(), array { 2 })
  check.fails("at least 1", x.mean, array {})
end)

check.test("quantiles of a long array are those of the sorted one", function()
  seed(1)
  local draws = law.cauchy(0, 1):sample(100001)
  for _, x in ipairs { draws, draws // 1, draws:sorted() } do
    local sorted = x:sorted()
    for _, rank in ipairs { 0, 25000, 50000, 87500, 100000 } do
      check.equal(x:quantile(rank / 100000), sorted[rank + 1])
    end
  end
end)

check.test("arithmetic means what it does in Lua", function()
  local a, b = array { -7, 7, 2.5 }, array { 2, -2, 4 }
  for _, sign in ipairs { "+", "-", "*", "/", "^", "%", "//" } do
    local apply = load("local a, b = ... return a " .. sign .. " b")
    for i = 1, #a do
      check.close(apply(a, b)[i], apply(a[i], b[i]), 1e-15, sign)
      check.close(apply(a, 2)[i], apply(a[i], 2), 1e-15, sign)
      check.close(apply(3, b)[i], apply(3, b[i]), 1e-15, sign)
    end
  end
  check.equal(-a + { 1, 1, 1 }, array { 8, -6, -1.5 })
  check.fails("differ in length", function() return a + array { 1, 2 } end)
  check.equal((array.linspace(1, 2e5, 2e5) * 2 + 1):sum(), 2e5 * (2e5 + 2))
end)

check.test("spaces, slices and maps", function()
  check.equal(array.linspace(0, 1, 5), array { 0, 0.25, 0.5, 0.75, 1 })
  check.equal(array.logspace(1, 1000, 4), array { 1, 10, 100, 1000 })
  local x = array { 30, 10, 20, 10 }
  check.equal(x:slice(2, 3), array { 10, 20 })
  check.equal(x:slice(-1), array { 10 })
  check.equal(x:order(), array { 2, 4, 3, 1 })
  check.equal(x:cumsum(), array { 30, 40, 60, 70 })
  check.equal(x:map(function(v) return v / 10 end):totable()[3], 2)
  check.equal(x:where(function(v) return v > 10 end), array { 30, 20 })
  check.fails("must return a number", x.map, x, tostring)
end)

check.test("assignment leaves what was made from the array alone", function()
  local x = array { 1, 2 }
  local copy, f = array(x), frame { { "x", x } }
  x[2] = 5
  check.equal(x, array { 1, 5 })
  check.equal(copy[2], 2)
  check.equal(f.x[2], 2)
  check.fails("cannot grow", function() x[3] = 1 end)
end)

check.test("matrices", function()
  local m = matrix { { 1, 2 }, { 3, 4 }, { 5, 9 } }
  check.equal(m.rows * 10 + m.columns, 32)
  check.equal(m:get(3, 2), 9)
  check.equal(m:row(2), array { 3, 4 })
  check.equal(matrix.from_columns { m:column(1), m:column(2) }, m)
  check.equal(m:transposed(), matrix { { 1, 3, 5 }, { 2, 4, 9 } })
  check.equal(m - m:mean(), matrix { { -2, -3 }, { 0, -1 }, { 2, 4 } })
  check.equal(m:totable()[2][1], 3)
  check.fails("no row 4", m.get, m, 4, 1)
  check.fails("row 2", matrix, { { 1, 2 }, { 3 } })
  check.fails("differ in shape", function() return m + m:transposed() end)
end)

check.test("labels read as numbers and as dates", function()
  local function labels(items) return frame { { "x", items } }.x end
  check.equal(labels { "007", "-2.5" }:numbers(), array { 7, -2.5 })
  check.equal(labels { "2024-07-02", "2023/01/01", "2023-07-02T13:00:00+01:00" }:years(),
    array { 2024.5, 2023, 2023.5 })
  check.fails("row 2", function() return labels { "2023-02-28", "2023-02-30" }:years() end)
  check.fails("row 2 has 'about 3'", function() return labels { "1", "about 3" }:mean() end)
  check.equal(labels { "b", "a", "b" }:distinct(), labels { "b", "a" })
end)

check.test("whole powers of negative numbers are Lua's", function()
  local x = array { -2.5, -1, -0.0, 0, 0.3, 7, -math.huge, math.huge }
  for _, exponent in ipairs { -3, -2, -1, 0, 1, 3, 4, 101 } do
    for i, power in ipairs(x ^ exponent) do
      local wanted = x[i] ^ exponent
      if power ~= wanted then check.close(power, wanted, 1e-15, x[i] .. "^" .. exponent) end
    end
  end
end)

check.test("columns are found in a matrix of several tiles", function()
  local rows = {}
  for i = 1, 70 do rows[i] = array.linspace(1, 131, 131) + 1000 * i end
  local m = matrix(rows)
  check.equal(m:transposed():row(130), m:column(130))
  check.equal(m:column(130), array.linspace(1130, 70130, 70))
  check.equal(m:max(), rows[70])
  check.equal(m:transposed():transposed(), m)
end)
