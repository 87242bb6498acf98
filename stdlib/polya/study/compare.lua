-- Ranks models by their evidence.
local core = require "polya.core"
local study = require "polya.study"

---@class compare.Entry
---@field model string its name
---@field posterior any
---@field score? number
---@field [string] any

---@param format string
---@param ... any
local function refuse(format, ...)
  study.refuse("compare", format, ...)
end

---In the order of their names. A model without a name gets its position and family.
---@param models any
---@return compare.Entry[], boolean supervised
local function list_entries(models)
  if type(models) ~= "table" or next(models) == nil then
    refuse("expected named models, as in {dp = a, ngg = b}, but got %s",
      type(models) == "table" and "an empty table" or tostring(models))
  end
  local entries = {}
  for key, model in pairs(models) do
    local unnamed = type(key) == "number" and core.type(model) == "model"
    local name = unnamed and ("%s: %s"):format(key, model.family) or tostring(key)
    table.insert(entries, { model = name, posterior = model })
  end
  table.sort(entries, function(a, b) return a.model < b.model end)
  local supervised
  for i, entry in ipairs(entries) do
    local standing = study.learner("compare", entry.model, entry.posterior)
    if i > 1 and standing.supervised ~= supervised then
      refuse("%s and %s learn from different kinds of data: only one takes x and y",
        entries[1].model, entry.model)
    end
    supervised = standing.supervised
  end
  return entries, supervised
end

---@param entries compare.Entry[]
local function refuse_mixed_footings(entries)
  local first = core.standing(entries[1].posterior).footing
  for _, entry in ipairs(entries) do
    local footing = core.standing(entry.posterior).footing
    if footing ~= first then
      refuse("these evidences cannot be ranked: that of %s is %s, but that of %s is %s",
        entries[1].model, first, entry.model, footing)
    end
  end
end

---@param entries compare.Entry[]
---@param columns any[]
---@param options CompareOptions
local function learn(entries, columns, options)
  for _, entry in ipairs(entries) do
    study.refuse_second_helping("compare", entry.model, entry.posterior, options)
  end
  core.progress(0, #entries)
  for done, entry in ipairs(entries) do
    local model = entry.posterior
    local ran, result = pcall(options.fit and model.fit or model.update, model,
      table.unpack(columns))
    if not ran then error(("%s (in the model %s)"):format(result, entry.model), 0) end
    entry.posterior = result
    core.progress(done, #entries)
  end
end

---@param entries compare.Entry[]
---@param tuned any
local function note_tuning(entries, tuned)
  if type(tuned) ~= "table" then
    refuse("tuned must give a count for each model, as in {dp = 1}, but is %s", tostring(tuned))
  end
  local names = {}
  for i, entry in ipairs(entries) do
    local count = tuned[entry.model] or 0
    names[i], entry.tuned = entry.model, type(count) == "number" and math.tointeger(count)
    if not entry.tuned or entry.tuned < 0 then
      refuse("tuned has %s for %s, but needs a whole number from 0 up", tostring(count), names[i])
    end
  end
  core.check_options(tuned, names, "compare: tuned")
end

---@param entries compare.Entry[]
---@return boolean penalised
local function score(entries)
  local best, total, penalised = -math.huge, 0, false
  for _, entry in ipairs(entries) do
    local model = entry.posterior
    entry.log_evidence, entry.error = model:log_evidence(), model:evidence_error()
    entry.parameters = core.standing(model).fitted + (entry.tuned or 0)
    entry.score = entry.log_evidence - entry.parameters / 2 * math.log(math.max(model.n, 1))
    best, penalised = math.max(best, entry.score), penalised or entry.parameters > 0
  end
  if best == -math.huge then refuse("the data are impossible under every model") end
  for _, entry in ipairs(entries) do total = total + math.exp(entry.score - best) end
  for _, entry in ipairs(entries) do entry.probability = math.exp(entry.score - best) / total end
  table.sort(entries, function(a, b)
    return a.score > b.score or a.score == b.score and a.model < b.model
  end)
  return penalised
end

---@param entries compare.Entry[]
---@param penalised boolean
---@return string[]
local function notes_on(entries, penalised)
  local notes = { "Probabilities give each model the same prior weight." }
  if penalised then
    notes[2] = "Fitted models are ranked by score, which is the log evidence less the BIC penalty "
      .. "of log(n) / 2 for each fitted parameter."
  end
  for _, entry in ipairs(entries) do
    local note = entry.posterior.note
    if note then table.insert(notes, ("%s was %s."):format(entry.model, note)) end
  end
  return notes
end

---@param entries compare.Entry[]
---@return any
local function tabulate(entries)
  local penalised, posteriors = score(entries), {}
  for _, entry in ipairs(entries) do
    posteriors[entry.model] = entry.posterior
    if not penalised then entry.score = nil end
  end
  local description = study.add_columns({
    kind = "compare", notes = notes_on(entries, penalised), info = { posteriors = posteriors },
    title = ("Evidence of %d observations"):format(entries[1].posterior.n),
  }, entries, { "model", "log_evidence", "error", "parameters", "score", "probability" })
  local formats = { log_evidence = "%.3f", error = "%.2g", score = "%.3f", probability = "%.3g" }
  for _, column in ipairs(description) do column.format = formats[column[1]] end
  return require("polya.frame")(description)
end

---@param models table<string, any>
---@param data? any
---@param ... CompareOptions|any
---@return any
local function compare(models, data, ...)
  local entries, supervised = list_entries(models)
  refuse_mixed_footings(entries)
  if data ~= nil or ... ~= nil then
    local columns, options = study.arguments("compare", supervised, data, ...)
    options = core.check_options(options, { "fit", "tuned", "continue" }, "compare")
    note_tuning(entries, options.tuned or {})
    learn(entries, columns, options)
  end
  for _, entry in ipairs(entries) do
    study.refuse_different_data("compare", { entries[1].model, entry.model },
      entries[1].posterior, entry.posterior)
  end
  if data == nil and entries[1].posterior.n == 0 then
    refuse("these are priors, so they need data: compare(models, data)")
  end
  return tabulate(entries)
end

return compare
