-- The whole stated range: alpha from 1e-8 to 1e8, sigma to 0.999, n to 10^12.
local check = require "check"
local core = require "polya.core"

local samples = {
  tally.counts{1}, tally.counts{40, 12, 5, 2, 1, 1, 1}, tally.counts{50}, tally.counts{1e12},
  tally.spectrum{[1] = 50}, tally.spectrum{[1] = 1e12}, tally.spectrum({1, 1e6}, {1e5, 1e6}),
}

-- The corners, and one seeded point between each two of them.
local function each_case(body)
  for _, seen in ipairs(samples) do
    for _, alpha in ipairs{1e-8, 10 ^ (16 * math.random() - 8), 1e8} do
      for _, sigma in ipairs{0, 1e-9, 0.999 * math.random(), 0.999} do
        local parameters = {alpha = alpha, sigma = sigma}
        local exact = ngg(parameters):update(seen)
        body(exact, crm.gengamma(parameters):normalized():update(seen), seen, tostring(exact))
      end
    end
  end
end

check.test("ngg and its normalised CRM agree", function()
  each_case(function(exact, general, seen, what)
    local evidence = exact:log_evidence()
    check.within(general:log_evidence(), evidence, 1e-9 + 2e-12 * (seen.n - evidence), what)
    check.close(general:discovery(), exact:discovery(), 1e-7, what)
    check.equal(#general:sample(3), 3, what)
  end)
end)

check.test("the integral for new values agrees with the recurrences", function()
  each_case(function(exact, _, _, what)
    local stepwise = core.forecast(exact, {2001}).numbers
    check.close(exact:expected_new(2001), stepwise:get(1, 1), 1e-8, what)
  end)
end)

check.test("two routes to a distance agree within their stated errors", function()
  each_case(function(exact, general, seen, what)
    for _, other in ipairs{dp{alpha = 3}, py{alpha = 1, sigma = 0.3}} do
      local a = distance.detail(exact, other:update(seen))
      local b = distance.detail(general, other:update(seen))
      check.within(a.value, b.value, a.error + b.error, what .. " against " .. tostring(other))
      assert(0 <= a.lower and a.lower <= a.value and a.error <= 1e-3 * a.value, what)
    end
  end)
end)
