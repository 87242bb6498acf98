-- What a frame from `compare` knows of its models.
local core = require "polya.core"
local frame = require "polya.frame"
local study = require "polya.study"

local methods = {}

---The posterior of one of the models; with no name, of the best.
---```lua
---print(compare({low = dp{alpha = 1}, high = dp{alpha = 9}}, {1, 1, 2, 1}):posterior())
---```
---@param name? string
---@return any model
function methods:posterior(name)
  local names = self:column("model")
  local posterior = self:info().posteriors[name or names[1]]
  if not posterior then
    study.refuse("posterior", "%s", core.unknown("model", tostring(name), names))
  end
  return posterior
end

---@param ranking any
---@param ruler study.Ruler
---@return table[]
local function measure_pairs(ranking, ruler)
  local names, rows = ranking:column("model"), {}
  for i = 1, #names do
    for j = i + 1, #names do
      local row = ruler:measure(ranking:posterior(names[i]), ranking:posterior(names[j])) or {}
      row.a, row.b, rows[#rows + 1] = names[i], names[j], row
    end
  end
  return rows
end

---The pairs' default metric if they share one, and else the one that all models have.
---@param ranking any
---@return string
local function common_metric(ranking)
  local names, metric = ranking:column("model"), nil
  for i = 1, #names do
    for j = i + 1, #names do
      local default = core.default_metric(ranking:posterior(names[i]), ranking:posterior(names[j]))
      if not default or metric and default ~= metric then return "predictive" end
      metric = default
    end
  end
  return metric or "predictive"
end

---A frame of the distances between every two posteriors, all by one metric.
---```lua
---print(compare({low = dp{alpha = 1}, high = dp{alpha = 9}}, {1, 1, 2, 1}):distances())
---```
---@param options? {metric: string?, scale: number?, at: any} as for `distance`
---@return any frame
function methods:distances(options)
  local ruler = study.ruler(core.check_options(options, study.DISTANCE_OPTIONS, "distances"))
  if #self < 2 then study.refuse("distances", "there is only one model") end
  ruler.settings.metric = ruler.settings.metric or common_metric(self)
  local rows = measure_pairs(self, ruler)
  if not next(ruler.kinds) then error(ruler.undefined, 0) end
  local notes = { ruler:note(), ruler.undefined and "It does not exist where it is left blank." }
  local names = { "a", "b", table.unpack(study.PARTS) }
  for _, row in ipairs(rows) do row.kind = row.kind or "" end
  table.insert(names, "kind")
  return frame(study.add_columns({ title = "Distances between the posteriors", notes = notes },
    rows, names))
end

---@param ranking any
---@return any
local function scores(ranking)
  return ranking:column(study.has_column(ranking, "score") and "score" or "log_evidence")
end

---The ranking in one sentence.
---```lua
---print(compare({low = dp{alpha = 1}, high = dp{alpha = 9}}, {1, 1, 2, 1}):finding())
---```
---@return string
function methods:finding()
  local best, second = self[1], self[2]
  if not second then return ("%s has log evidence %.2f."):format(best.model, best.log_evidence) end
  local lead = scores(self)[1] - scores(self)[2]
  -- Below 1, Kass and Raftery (1995) find a log Bayes factor "not worth more than a bare mention".
  if lead < math.max(1, 2 * math.sqrt(best.error ^ 2 + second.error ^ 2)) then
    return ("The data do not choose between %s and %s, which are %.2f apart on the log scale.")
      :format(best.model, second.model, lead)
  end
  return ("The data favour %s, with probability %.3g; it leads %s by %.1f on the log scale.")
    :format(best.model, best.probability, second.model, lead)
end

---Each model's probability.
---```lua
---plot(compare({low = dp{alpha = 1}, high = dp{alpha = 9}}, {1, 1, 2, 1}):figure())
---```
---@return table
function methods:figure()
  return {
    { "bars", x = self:column("model"), y = self:column("probability") },
    title = self:title(), xlabel = "model", ylabel = "probability", yrange = { 0, 1 },
  }
end

return methods
