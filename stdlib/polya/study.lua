-- What merging, compare and sensitivity share: their arguments, refusals and tables of distances.
local core = require "polya.core"

local study = {}

study.DISTANCE_OPTIONS = { "metric", "scale", "at" }
-- The columns of a table of distances, and the fields of distance.detail that fill them.
study.PARTS = { "distance", "jumps", "atoms", "lower" }
local FIELD = { distance = "value", jumps = "jumps", atoms = "atoms", lower = "lower" }

---@param caller string
---@param format string
---@param ... any
function study.refuse(caller, format, ...)
  core.raise(caller .. ": " .. format:format(...))
end

---Refuses all but a model that learns from data; returns what core.standing knows of it.
---@param caller string
---@param name string
---@param model any
---@return table
function study.learner(caller, name, model)
  if core.type(model) ~= "model" then
    study.refuse(caller, "%s must be a model, but is %s", name, tostring(model))
  end
  local standing = core.standing(model)
  if not standing.learns then
    study.refuse(caller, "%s is %s, which does not learn from data on its own", name, model)
  end
  return standing
end

---@param caller string
---@param name string
---@param model any
---@param options table
function study.refuse_second_helping(caller, name, model, options)
  if model.n > 0 and not options.continue then
    study.refuse(caller, "%s has already seen %d observations, which these data would add to; "
      .. "give its :prior(), or pass {continue = true} if the data are new", name, model.n)
  end
end

---@param caller string
---@param names string[] two
---@param a any
---@param b any
function study.refuse_different_data(caller, names, a, b)
  if a.n ~= b.n or core.standing(a).fingerprint ~= core.standing(b).fingerprint then
    study.refuse(caller, "%s and %s have seen different data (n = %d and n = %d)",
      names[1], names[2], a.n, b.n)
  end
end

---Splits what follows the models into the data, as one column or as x and y, and the options.
---@param caller string
---@param supervised boolean
---@param ... any
---@return any[] columns, any options
function study.arguments(caller, supervised, ...)
  local count, columns = supervised and 2 or 1, {}
  for i = 1, count do
    local given = select(i, ...)
    if given == nil then
      study.refuse(caller, supervised and "these models need x and y" or "the data are missing")
    end
    columns[i] = core.pack(given)
  end
  if supervised and core.count(columns[1]) ~= core.count(columns[2]) then
    study.refuse(caller, "x has %d observations, but y has %d",
      core.count(columns[1]), core.count(columns[2]))
  end
  return columns, (select(count + 1, ...))
end

---A study's own option names, followed by those of `distance`.
---@param names string[]
---@return string[]
function study.with_distance_options(names)
  return table.move(study.DISTANCE_OPTIONS, 1, #study.DISTANCE_OPTIONS, #names + 1, names)
end

---Measures pairs of models by one metric, and remembers what kinds of number it gave.
---@class study.Ruler
---@field settings table the options of `distance`
---@field kinds table<string, boolean>
---@field undefined? string why the last pair had no distance
local Ruler = {}
Ruler.__index = Ruler

---@param options table
---@return study.Ruler
function study.ruler(options)
  local settings = { metric = options.metric, scale = options.scale, at = options.at }
  return setmetatable({ settings = settings, kinds = {} }, Ruler)
end

---The distance and its parts by column name, or nil where the metric does not exist.
---@param a any
---@param b any
---@return table?
function Ruler:measure(a, b)
  local ran, detail = pcall(core.distance.detail, a, b, self.settings)
  if not ran then
    if not core.was_undefined() then error(detail, 0) end
    self.undefined = tostring(detail)
    return nil
  end
  self.settings.metric, self.kinds[detail.kind] = detail.metric, true
  local row = { kind = detail.kind }
  for _, part in ipairs(study.PARTS) do row[part] = detail[FIELD[part]] end
  return row
end

---@return string
function Ruler:note()
  local note = ('Metric "%s", scale %g.'):format(self.settings.metric, self.settings.scale or 1)
  if self.kinds["upper bound"] then note = note .. " Distances include upper bounds." end
  if self.kinds["monte carlo"] then note = note .. " Distances are Monte Carlo estimates." end
  return note
end

---Adds to a frame's description the columns that some row has; the rest are missing there.
---@param description table
---@param rows table[]
---@param names string[]
---@return table
function study.add_columns(description, rows, names)
  for _, name in ipairs(names) do
    local values, present = {}, false
    for i, row in ipairs(rows) do
      values[i], present = row[name] or (0 / 0), present or row[name] ~= nil
    end
    if present then table.insert(description, { name, values }) end
  end
  return description
end

---Whether a frame has this column.
---@param f any
---@param name string
---@return boolean
function study.has_column(f, name)
  for _, each in ipairs(f:names()) do
    if each == name then return true end
  end
  return false
end

return study
