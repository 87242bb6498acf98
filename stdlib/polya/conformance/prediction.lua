-- Checks of a family's predictive law: against 1, against the evidence, and against its samples.
local core = require "polya.core"
local expect = require "polya.conformance.expect"
local specimens = require "polya.conformance.specimens"

local DRAWS, PAIRS, RIVALS = 1500, 400, 20

---The density's integral between the outer quantiles, by Gauss's two-point rule in small panels.
---@param law any
---@return number integral, number wanted
local function integrate(law)
  local logits, total = core.array.linspace(-9, 9, 61), 0
  local chances = 1 / (1 + (-logits):exp())
  local edges, panels = law:quantile(chances), 24
  local centres = core.array.linspace(0.5, panels - 0.5, panels)
  for i = 2, #edges do
    local width = (edges[i] - edges[i - 1]) / panels
    for side = -1, 1, 2 do
      local nodes = edges[i - 1] + width * (centres + side / math.sqrt(12))
      total = total + width / 2 * law:pdf(nodes):sum()
    end
  end
  return total, chances[#chances] - chances[1]
end

---@param law any
local function expect_unit_mass(law)
  if specimens.is_on_labels(law) then
    local total = law.new
    for _, label in ipairs(law:labels()) do total = total + law:pdf(label) end
    return expect.agree("the chances of all labels", total, 1)
  end
  if not core.implements(law, "law") or law.dimension > 1 then
    expect.skip("its predictive is not a law on the line or on labels")
  end
  if law.discrete then
    return expect.agree("the mass of the atoms", law:pdf(law:atoms()):sum(), 1, 0, 1e-6)
  end
  local integral, wanted = integrate(law:diffuse())
  expect.agree("the integral of the density, and what the cdf says", integral, wanted, 0, 2e-3)
end

---@param specimen Specimen
local function mass(specimen)
  expect_unit_mass(specimen:predict(specimen.prior, 1))
  expect_unit_mass(specimen:predict(specimen:after(), 1))
end

---@param specimen Specimen
local function evidence(specimen)
  local before = specimen.prior
  for i = 1, specimen.n do
    local predicted = specimen:log_density(before, i)
    if not predicted then return expect.skip("its predictive has no density") end
    local after = before:update(specimen:batch({ i }))
    local what = "the log predictive of observation %d, and what it adds to the log evidence"
    local added = after:log_evidence() - before:log_evidence()
    expect.agree(what:format(i), predicted, added, expect.evidence_noise(before, after), 1e-6)
    before = after
  end
end

---@param law any
---@param label any
---@return number
local function place_among_labels(law, label)
  local below = 0
  for _, seen in ipairs(law:labels()) do
    if seen == label then return below + math.random() * law:pdf(seen) end
    below = below + law:pdf(seen)
  end
  return below + math.random() * law.new
end

---The randomised rank of a point's first coordinate among fresh draws from the law.
---@param law any
---@param first number
---@return number
local function place_among_draws(law, first)
  local below, tied = 0, 1
  for _, rival in ipairs(law:sample(RIVALS):column(1)) do
    below, tied = below + (rival < first and 1 or 0), tied + (rival == first and 1 or 0)
  end
  return (below + math.random() * tied) / (RIVALS + 1)
end

---A function of a draw that is uniform if the draw follows the law: the randomised cdf.
---@param law any
---@return fun(data: any, i: integer): number
local function placer(law)
  if specimens.is_on_labels(law) then
    return function(data, i) return place_among_labels(law, data[i]) end
  end
  if law.dimension > 1 then
    return function(data, i) return place_among_draws(law, data:get(i, 1)) end
  end
  local atoms = {}
  for _, atom in ipairs(not law.discrete and law:atoms() or {}) do atoms[atom] = true end
  return function(data, i)
    local x = core.type(data) == "matrix" and data:get(i, 1) or data[i]
    return law:cdf(x) - ((law.discrete or atoms[x]) and math.random() * law:pdf(x) or 0)
  end
end

---@param specimen Specimen
---@param count integer
---@return any count or as many inputs, all alike
local function request(specimen, count)
  return specimen.x and core.select(specimen.x, { table.unpack({ 1, 1, 1 }, 1, count) }) or count
end

---By exchangeability, a later draw has the same law as the next.
---@param specimen Specimen
local function check_margins(specimen)
  local model, wanted, first, last = specimen:after(), request(specimen, 3), {}, {}
  local place = placer(specimen:predict(model, 1))
  for i = 1, DRAWS do
    local drawn = model:sample(wanted)
    first[i], last[i] = place(drawn, 1), place(drawn, 3)
  end
  expect.uniform("the first draw, against the predictive", first)
  expect.uniform("the third draw, against the predictive", last)
end

---Under the prior, where draws depend on each other most. Independent draws are too spread out.
---@param specimen Specimen
local function check_dependence(specimen)
  local prior, wanted, places, spreads = specimen.prior, request(specimen, 2), {}, {}
  for i = 1, PAIRS do
    local drawn = prior:sample(wanted)
    local first = core.slice(drawn, 1, 1)
    local model = specimen.x and prior:update(request(specimen, 1), first) or prior:update(first)
    places[i] = placer(specimen:predict(model, 1))(drawn, 2)
    spreads[i] = math.abs(2 * places[i] - 1)
  end
  expect.uniform("the second draw, against the predictive given the first", places)
  expect.uniform("the second draw's spread, against the predictive given the first", spreads)
end

---The mean, over small samples from one prior, of the other's share in their two evidences.
---@param specimen Specimen
---@param source any
---@param other any
---@return number mean, number standard_error
local function share_of_other(specimen, source, other)
  local wanted, shares = request(specimen, 3), {}
  for i = 1, PAIRS do
    local data = { wanted, source:sample(wanted) }
    local function log_evidence(prior)
      return prior:update(table.unpack(data, specimen.x and 1 or 2)):log_evidence()
    end
    shares[i] = 1 / (1 + math.exp(log_evidence(source) - log_evidence(other)))
  end
  return expect.estimate(shares)
end

---With no law to test against: for evidences p and q, both means are the sum of p q / (p + q).
---@param specimen Specimen
local function check_against_evidence(specimen)
  local other = specimens.moved(specimen.prior, 0.5)
  if not other then return expect.skip("it has neither a predictive law nor a fitted number") end
  local forth, forth_noise = share_of_other(specimen, specimen.prior, other)
  local back, back_noise = share_of_other(specimen, other, specimen.prior)
  expect.agree("the overlap of two priors' evidences, by samples from each", forth, back,
    math.sqrt(forth_noise ^ 2 + back_noise ^ 2))
end

---@param specimen Specimen
local function samples(specimen)
  local law = specimen.family.slots.predict and specimen:predict(specimen.prior, 1)
  if not (core.implements(law, "law") or specimens.is_on_labels(law)) then
    return check_against_evidence(specimen)
  end
  check_margins(specimen)
  check_dependence(specimen)
end

return {
  { name = "mass", needs = { "observe", "predict" }, run = mass },
  { name = "evidence", needs = { "observe", "predict" }, run = evidence },
  { name = "samples", needs = { "observe", "sample" }, run = samples },
}
