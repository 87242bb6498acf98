-- Fits and ranks priors for a table of species or words, and predicts new traits.
local job = require "polya.job"
local read = require "polya.traits.read"

local MOST_LISTED, MOST_SIMULATED = 10, 2e7
-- A model below this probability has no say in whether the choice of prior matters.
local PLAUSIBLE = 0.01

---@alias traits.Candidate {name: string, prior: any, fixed?: string[]}

---@param presence boolean
---@param mass number
---@return traits.Candidate, traits.Candidate
local function poisson_candidates(presence, mass)
  local plain, discounted = crm.gamma { alpha = mass }, crm.gengamma { alpha = mass, sigma = 0.3 }
  return { name = "gamma", prior = traits.poisson { rates = plain, presence = presence } }, {
    name = "generalised gamma", prior = traits.poisson { rates = discounted, presence = presence },
  }
end

---@param data any
---@param presence boolean
---@return traits.Candidate[]
local function candidates_for(data, presence)
  local mass = data.memberships / data.n
  if not presence then
    return {
      { name = "beta-negative binomial",
        prior = traits.negative_binomial { r = 1, mass = mass, concentration = 2 } },
      poisson_candidates(false, mass),
    }
  end
  return {
    { name = "IBP", prior = traits.ibp { mass = mass }, fixed = { "sigma" } },
    { name = "three-parameter IBP", prior = traits.ibp { mass = mass, sigma = 0.3 } },
    poisson_candidates(true, mass),
  }
end

---@param data any
---@param presence boolean
---@param report any
---@return any? ranking
local function rank(data, presence, report)
  local posteriors = {}
  for _, candidate in ipairs(candidates_for(data, presence)) do
    local prior = candidate.prior
    local fitted, result = pcall(prior.fit, prior, data, { fixed = candidate.fixed })
    if fitted then
      posteriors[candidate.name] = result
    elseif tostring(result):find("interrupted") then
      error(result, 0)
    else
      report:text(("The %s prior is left out: %s.")
        :format(candidate.name, (tostring(result):gsub("^.-fit: ", ""))))
    end
  end
  return next(posteriors) and compare(posteriors) or nil
end

---@param model any
---@return table<string, number>
local function parameters_of(model)
  return (model.rates or model):params()
end

---@param ranking any
---@param columns table a frame's description, whose columns are still empty
---@param complete fun(row: table, model: any)
---@return any frame
local function tabulate(ranking, columns, complete)
  for _, row in ipairs(ranking:rows()) do
    complete(row, ranking:posterior(row.model))
    for _, column in ipairs(columns) do table.insert(column[2], row[column[1]] or (0 / 0)) end
  end
  return frame(columns)
end

---@param ranking any
---@return any frame
local function tabulate_fits(ranking)
  local columns, present = { { "model", {} }, notes = ranking:notes() }, {}
  for _, name in ipairs(ranking.model) do
    for parameter in pairs(parameters_of(ranking:posterior(name))) do present[parameter] = true end
  end
  for _, name in ipairs { "r", "mass", "concentration", "alpha", "rate", "sigma" } do
    if present[name] then table.insert(columns, { name, {}, format = "%.3g" }) end
  end
  table.insert(columns, { "log_evidence", {}, format = "%.2f" })
  table.insert(columns, { "probability", {}, format = "%.3g" })
  return tabulate(ranking, columns, function(row, model)
    for name, value in pairs(parameters_of(model)) do row[name] = value end
  end)
end

---@param ranking any
---@param more integer
---@return any frame
local function tabulate_forecasts(ranking, more)
  return tabulate(ranking, {
    { "model", {} }, { "new_in_next", {}, format = "%.3g" }, { "new", {}, format = "%.1f" },
    { "low", {} }, { "high", {} }, { "from_best", {}, format = "%.3f" },
    notes = { ("new is the mean number of new traits in %d more indices; low to high holds 95%%, "
      .. "given the fitted parameters. from_best is the number of traits by which the prediction "
      .. "of the next index differs from the best model's."):format(more) },
  }, function(row, model)
    local law = model:new_law(more)
    row.new_in_next, row.new = model:expected_new(1), law:mean()
    row.low, row.high = law:quantile(0.025), law:quantile(0.975)
    row.from_best = distance(model, ranking:posterior(), { metric = "predictive" })
  end)
end

---@param ranking any
---@param forecasts any
---@param more integer
---@return string
local function verdict(ranking, forecasts, more)
  local best = forecasts[1]
  local text = ("Under %s, %d more indices bring %.1f new traits (%d to %d).")
    :format(best.model, more, best.new, best.low, best.high)
  for i = 2, #forecasts do
    local other = forecasts[i]
    if ranking.probability[i] >= PLAUSIBLE and (other.new < best.low or other.new > best.high) then
      return ("%s The choice of prior matters: %s is plausible too, and expects %.1f.")
        :format(text, other.model, other.new)
    end
  end
  return text .. " No other plausible prior expects a number outside that range."
end

---The best of several priors may still fit badly. Its forecasts are ruled by the traits that one
---index alone holds, whose number is Poisson with n times the mean that index n adds.
---@param ranking any
---@param data any
---@return string?
local function misfit(ranking, data)
  local prior, holders, seen = ranking:posterior():prior(), data:holders(), 0
  for t = 1, #holders do seen = seen + (holders[t] == 1 and 1 or 0) end
  local mean = data.n * (prior:expected_new(data.n) - prior:expected_new(data.n - 1))
  local alone = law.poisson(math.max(mean, 1e-12))
  local low, high = alone:quantile(0.025), alone:quantile(0.975)
  if seen >= low and seen <= high then return nil end
  return ("Even %s fits the rare traits badly: it expects %d to %d that one index alone holds, and "
    .. "the data have %d. Its forecasts are likely too %s.")
    :format(ranking.model[1], low, high, seen, seen < low and "high" or "low")
end

---@param ranking any
---@param more integer
---@return table
local function draw_growth(ranking, more)
  local figure = ranking:posterior():figure(more)
  figure[2].label = ranking.model[1] .. ", with a 95% band"
  for i = 2, #ranking do
    local curve = ranking:posterior(ranking.model[i]):accumulation(more)
    table.insert(figure, { "line", x = curve.n, y = curve.k, color = i, dashed = true,
      label = ranking.model[i] })
  end
  return figure
end

---@param ranking any
---@param data any
---@return table
local function draw_degrees(ranking, data)
  local figure = data:figure("degrees")
  figure[1].color, figure[1].label = "grey", "the data"
  figure.title = "The data, and one sample from each fitted prior"
  for i = 1, data.memberships <= MOST_SIMULATED and #ranking or 0 do
    local prior = ranking:posterior(ranking.model[i]):prior()
    local drawn, sample = pcall(prior.sample, prior, data.n) -- a count may pass the limit
    if drawn and sample.k > 0 then
      local points = sample:figure("degrees")[1]
      table.insert(figure, { "line", x = points.x, y = points.y, color = i,
        label = ranking.model[i] })
    end
  end
  return figure
end

---@param data any
---@param kind "presences"|"counts"
---@param more integer
---@param report any
local function analyse(data, kind, more, report)
  report:heading(("Which prior fits the %s?"):format(kind))
  local ranking = rank(data, kind == "presences", report)
  if not ranking then return end
  local forecasts = tabulate_forecasts(ranking, more)
  local chances = ranking:posterior():predict():frame()
  report:table(kind .. "-fits", tabulate_fits(ranking))
  report:table(kind .. "-forecasts", forecasts)
  report:finding(("For the %s: %s %s")
    :format(kind, ranking:finding(), verdict(ranking, forecasts, more)))
  local doubt = misfit(ranking, data)
  if doubt then report:finding(doubt) end
  report:table(kind .. "-chances", chances, { show = #chances <= MOST_LISTED })
  report:figure(kind .. "-growth", draw_growth(ranking, more))
  report:figure(kind .. "-degrees", draw_degrees(ranking, data), { show = false })
end

---A slip in a name makes a false rare trait, and the forecasts hang on the rare ones.
---@param names any
---@return string?
local function look_alikes(names)
  local first_with, example, count = {}, nil, 0
  for _, name in ipairs(names) do
    local plain = type(name) == "string" and name:lower():gsub("[%s%p]+$", "") or name
    if first_with[plain] then
      example, count = example or ("'%s' and '%s'"):format(first_with[plain], name), count + 1
    end
    first_with[plain] = first_with[plain] or name
  end
  return example and ("Names that differ only in case or a final mark, such as %s, count as "
    .. "different traits (%d in all). If they are slips, the forecasts are too high.")
      :format(example, count)
end

job.run({
  name = "compare-traits",
  summary = "Fits and ranks priors for a table of species or words, and predicts new traits.",
  details = "Sites or documents are the indices, and species or words the traits. By default each "
    .. "row is an index and each column a trait, after a first column that may name the rows. "
    .. "Models of presences and models of counts are ranked apart.",
  example = "polya --run compare-traits plots.csv --more 100 --out results",
  arguments = { { "file", help = "a CSV file, or - for standard input" } },
  options = {
    { "index", value = "NAME", help = "the column that names the rows, or none" },
    { "trait", value = "NAME", help = "in a long table, the column that names the traits" },
    { "count", value = "NAME", help = "in a long table, the column of counts; by default 1 a row" },
    { "transpose", help = "each row is a trait, and each column an index" },
    { "ignore", value = "NAMES", type = "list", help = "columns that are not counts" },
    { "missing-is-zero", help = "an empty cell is a count of 0" },
    { "presence", help = "any value above 0 is a presence, as for cover or biomass" },
    { "more", value = "N", type = "integer", min = 1, max = 1e12,
      help = "further indices to predict for; by default as many again" },
  },
  exclusive = { { "trait", "transpose" }, { "trait", "ignore" } },
}, arg, function(options, report)
  local data, layout = read(options)
  if options.presence then data = data:presence() end
  report:text(("Read %s: n = %d indices, k = %d traits and %d memberships.")
    :format(layout, data.n, data.k, data.memberships))
  report:values { n = data.n, k = data.k, memberships = data.memberships }
  if data.k == 0 then job.fail("every count is 0, so there is nothing to fit") end
  if data.n < 2 then
    job.fail("one index cannot show how traits are shared; for abundances, use compare-priors")
  end
  local doubt = look_alikes(data:names())
  if doubt then report:finding(doubt) end
  report:figure("matrix", data:figure(), { show = false })
  analyse(data:presence(), "presences", options.more or data.n, report)
  if data:is_features() then return end
  analyse(data, "counts", options.more or data.n, report)
  report:text("The two rankings are of different data, so their evidences cannot be compared.")
end)
