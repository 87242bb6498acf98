-- How a check of the conformance suite compares numbers, fails, or says that it does not apply.
local core = require "polya.core"

local expect = {}

local DIGITS, STANDARD_ERRORS = 1e-8, 6

---@param holds any
---@param format string
function expect.that(holds, format, ...)
  if not holds then error(format:format(...), 0) end
end

---@param reason string
function expect.skip(reason)
  error({ skipped = reason })
end

---@param what string such as "the log evidence at once and one by one"
---@param a number
---@param b number
---@param standard_error? number of their difference
---@param tolerance? number relative to the larger of them and 1
function expect.agree(what, a, b, standard_error, tolerance)
  local rounding = (tolerance or DIGITS) * math.max(1, math.min(math.abs(a), math.abs(b)))
  local noise = standard_error or 0
  local agrees = a == b or math.abs(a - b) <= rounding + STANDARD_ERRORS * noise
  local remark = noise > 0 and (", with a standard error of %.2g"):format(noise) or ""
  expect.that(agrees, "%s: %.10g against %.10g%s", what, a, b, remark)
end

---The standard error of a difference between two models' log evidences.
---@param a any
---@param b any
---@return number
function expect.evidence_noise(a, b)
  return math.sqrt(a:evidence_error() ^ 2 + b:evidence_error() ^ 2)
end

---@param values number[]
---@return number mean, number standard_error
function expect.estimate(values)
  local packed = core.array(values)
  return packed:mean(), packed:sd() / math.sqrt(#values)
end

---Kolmogorov's test, which by the DKW inequality fails a uniform sample once in a million.
---@param what string
---@param values number[] sorted in place
function expect.uniform(what, values)
  for _, value in ipairs(values) do expect.that(value == value, "%s: a cdf is NaN", what) end
  table.sort(values)
  local count, gap = #values, 0
  for i, value in ipairs(values) do
    gap = math.max(gap, i / count - value, value - (i - 1) / count)
  end
  local allowed = math.sqrt(math.log(2e6) / (2 * count))
  expect.that(gap <= allowed, "%s: the cdfs differ by %.2f over %d draws", what, gap, count)
end

---Holds a gradient by a model's fitted numbers against central differences.
---@param model any
---@param gradient number[]
---@param value_of fun(prior: any): number
function expect.gradient(model, gradient, value_of)
  local here = core.coordinates(model)
  for i, x in ipairs(here) do
    local unit, values = x ~= 0 and math.abs(x) or 1, {}
    for side = -1, 1, 2 do
      local moved = here:totable()
      moved[i] = x + side * 1e-4 * unit
      local allowed, prior = pcall(core.prior_at, model, moved)
      values[side] = allowed and value_of(prior) or nil
    end
    if values[-1] and values[1] then
      local what = ("the slope in the log of fitted number %d, given and by differences"):format(i)
      expect.agree(what, gradient[i] * unit, (values[1] - values[-1]) / 2e-4, 0, 1e-4)
    end
  end
end

return expect
