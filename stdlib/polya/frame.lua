-- Frames: ordered, named columns of numbers or text.
local build = require "polya.frame.build"
local core = require "polya.core"
local lists = require "polya.lists"

---@type table<Frame, FrameSpec>
local specs = setmetatable({}, { __mode = "k" })
-- Each spec's columns by name, for frames that have thousands.
---@type table<FrameSpec, table<string, integer>>
local places = setmetatable({}, { __mode = "k" })

---@class Frame
---@field [string] any
---@field [integer] table<string, any>
local Frame = {}
local meta = { __name = "frame" }

---Ordered, named columns of numbers or text.
---`f.name` is a column, `f[i]` a row and `#f` the number of rows. NaN marks a missing value.
---```lua
---local f = frame{{"n", {1, 10, 100}}, {"distance", {0.9, 0.3, 0.1}}}
---print(f, f.distance:mean())
---```
---@overload fun(spec: FrameSpec): Frame
local frame = {}

---@param f any
---@return FrameSpec
local function spec_of(f)
  return specs[f] or core.raise("expected a frame, as in f:names(), but got " .. tostring(f))
end

---@param given FrameSpec
---@return Frame
local function new(given)
  if specs[given] then return given --[[@as Frame]] end
  local f = setmetatable({}, meta)
  specs[f] = build.spec(given)
  return f
end

---@param name string
---@return string
local function fold(name)
  return (core.fold_case(name):gsub("_", " "))
end

---The exact name, or else the only one that differs just in letter case, or in "_" for a space.
---@param spec FrameSpec
---@param name string
---@return integer?
local function find(spec, name)
  if not places[spec] then
    local by_name = {}
    for j, column in ipairs(spec) do by_name[column[1]] = j end
    places[spec] = by_name
  end
  if places[spec][name] then return places[spec][name] end
  local folded, matches = fold(name), {}
  for j, column in ipairs(spec) do
    if fold(column[1]) == folded then table.insert(matches, j) end
  end
  return #matches == 1 and matches[1] or nil
end

---A header that could be data is confirmed when the user names a column, but not by a position.
---@param spec FrameSpec
local function refuse_doubtful(spec)
  local source = spec.source
  if not source or not source.doubtful then return end
  local message = "%s: line %d ('%s') could be a header or data: name the column, or set the "
    .. "option header"
  core.raise(message:format(source.path, source.doubtful, spec[1][1]))
end

---The names of the columns, in order.
---```lua
---print(table.unpack(csv.read(polya.data("faithful.csv")):names()))
---```
---@return string[]
function Frame:names()
  local names = {}
  for j, column in ipairs(spec_of(self)) do names[j] = column[1] end
  return names
end

---@param f Frame
---@param name string|integer
---@return table column its entry in the spec
local function entry(f, name)
  local spec = spec_of(f)
  if type(name) == "number" and spec[name] then
    refuse_doubtful(spec)
    return spec[name]
  end
  local j = type(name) == "string" and find(spec, name)
  return spec[j] or core.raise(core.unknown("column", tostring(name), Frame.names(f)))
end

---A column, by its name in any letter case or by its position.
---```lua
---print(csv.read(polya.data("faithful.csv")):column("Waiting"))
---```
---@param name string|integer
---@return any column an array or labels
function Frame:column(name)
  return entry(self, name)[2]
end

---The exact name of the column that `column` finds.
---```lua
---print(csv.read(polya.data("faithful.csv")):name_of(2))
---```
---@param name string|integer
---@return string
function Frame:name_of(name)
  return entry(self, name)[1]
end

---@param spec FrameSpec
---@param i number
---@return table<string, any>
local function row_at(spec, i)
  local row = {}
  for _, column in ipairs(spec) do row[column[1]] = column[2][i] end
  return row
end

---The rows, each a table by column name.
---```lua
---for _, row in ipairs(frame{{"n", {1, 2}}, {"d", {0.5, 0.4}}}:rows()) do print(row.n, row.d) end
---```
---@return table<string, any>[]
function Frame:rows()
  local spec, rows = spec_of(self), {}
  for i = 1, #self do rows[i] = row_at(spec, i) end
  return rows
end

---A study's notes and methods speak of all its rows, so a part of it is a plain frame.
---@param f Frame
---@param choose fun(column: any, ...: any): any
---@param ... any
---@return Frame
local function take(f, choose, ...)
  local spec = spec_of(f)
  local part, source = { title = spec.title }, spec.source
  for j, column in ipairs(spec) do
    part[j] = { column[1], choose(column[2], ...), format = column.format }
  end
  part.source = source and {
    path = source.path, decimal = source.decimal, doubtful = source.doubtful,
    lines = choose(source.lines, ...),
  }
  return new(part)
end

---The rows for which a function is true.
---```lua
---print(csv.read(polya.data("faithful.csv")):where(function(row) return row.waiting > 90 end))
---```
---@param holds fun(row: table<string, any>): any
---@return Frame
function Frame:where(holds)
  local spec = spec_of(self)
  if type(holds) ~= "function" then
    core.raise("where: expected a function, but got " .. tostring(holds))
  end
  local kept = {}
  for i = 1, #self do
    if holds(row_at(spec, i)) then kept[#kept + 1] = i end
  end
  return take(self, core.select, core.array(kept))
end

---The rows from `first` to `last`; a negative index counts from the end.
---```lua
---print(csv.read(polya.data("faithful.csv")):slice(1, 3))
---```
---@param first integer
---@param last? integer
---@return Frame
function Frame:slice(first, last)
  return take(self, lists.slice, first, last)
end

---The rows in which no value is missing.
---```lua
---print(frame{{"x", {1, 0 / 0, 3}}}:complete())
---```
---@return Frame
function Frame:complete()
  local marks = core.array.fill(0, #self)
  for _, column in ipairs(spec_of(self)) do
    for _, i in ipairs(column[2]:missing()) do marks[i] = 0 / 0 end
  end
  return take(self, core.select, core.present(marks))
end

---The rows in the order of one column. Equal ones keep their order, and missing ones come last.
---```lua
---print(csv.read(polya.data("faithful.csv")):sorted("waiting", {descending = true}))
---```
---@param name string|integer
---@param options? {descending?: boolean}
---@return Frame
function Frame:sorted(name, options)
  local descending = core.check_options(options, { "descending" }, "sorted").descending
  local keys = Frame.column(self, name)
  if core.type(keys) == "labels" then keys = core.ranks(keys) end
  return take(self, core.select, descending and lists.descending(keys) or keys:order())
end

---A frame of these columns.
---```lua
---print(csv.read(polya.data("faithful.csv")):select{"waiting"})
---```
---@param names (string|integer)[]
---@return Frame
function Frame:select(names)
  local spec = spec_of(self)
  local part, source = { title = spec.title }, spec.source
  if type(names) ~= "table" then core.raise("select: expected a list of columns") end
  for j, name in ipairs(names) do part[j] = entry(self, name) end
  part.source = source and { path = source.path, decimal = source.decimal, lines = source.lines }
  return new(part)
end

---A frame with one more column, or with new values in the column of that name.
---```lua
---local f = csv.read(polya.data("faithful.csv"))
---print(f:with("hours", f.waiting / 60))
---```
---@param name string
---@param values any
---@return Frame
function Frame:with(name, values)
  local spec = spec_of(self)
  local wider = table.move(spec, 1, #spec, 1, { title = spec.title, source = spec.source })
  wider[type(name) == "string" and find(spec, name) or #spec + 1] = { name, values }
  return new(wider)
end

---The line of the file that a row was read from, or nil.
---```lua
---print(csv.read(polya.data("faithful.csv")):line_of(1))
---```
---@param row integer
---@return integer?
function Frame:line_of(row)
  local source = spec_of(self).source
  return source and type(row) == "number" and math.tointeger(source.lines[row]) or nil
end

---What is printed above the table, or nil.
---```lua
---print(frame{{"x", {1}}, title = "One row"}:title())
---```
---@return string?
function Frame:title()
  return spec_of(self).title
end

---What is printed beneath the table.
---```lua
---print(frame{{"x", {1}}, notes = {"An estimate."}}:notes()[1])
---```
---@return string[]
function Frame:notes()
  return spec_of(self).notes or {}
end

---What a study keeps beside its columns.
---```lua
---print(frame{{"x", {1}}, info = {metric = "bl"}}:info().metric)
---```
---@return table
function Frame:info()
  return spec_of(self).info or {}
end

---Writes the frame as CSV, in which numbers keep every digit and text stays text.
---```lua
---frame{{"id", {"007", "7"}}, {"x", {0.1, 1 / 3}}}:write("-")
---```
---@param path string a file, or "-" for standard output
function Frame:write(path)
  local columns = {}
  for j, column in ipairs(spec_of(self)) do columns[j] = column[2] end
  core.write_csv(path, Frame.names(self), columns, #self)
end

---The figure of each column of numbers against the first column.
---```lua
---plot{panels = {csv.read(polya.data("faithful.csv")):figure()}}
---```
---@return table
function Frame:figure()
  return require("polya.plot.figures").frame(self)
end

---Draws the frame's figure in the terminal, or in an SVG, PNG or PDF file.
---```lua
---csv.read(polya.data("faithful.csv")):plot()
---```
---@param path? string
function Frame:plot(path)
  return require "polya.plot"(self, path)
end

---Writes one self-contained HTML page: the finding, the table, the figure and how to repeat them.
---```lua
---frame{{"n", {1, 10, 100}}, {"distance", {0.9, 0.3, 0.1}}}:report("report.html")
---```
---@param path string
function Frame:report(path)
  spec_of(self)
  core.write_file(path, require("polya.report").of_frame(self):html())
end

function meta.__index(f, key)
  local spec = spec_of(f)
  if type(key) == "number" then
    return math.tointeger(key) and key >= 1 and key <= #f and row_at(spec, key) or nil
  end
  if type(key) ~= "string" then return nil end
  local added = spec.methods or spec.kind and require("polya.frames." .. spec.kind)
  local method = added and added[key] or Frame[key]
  if method then return method end
  local j = find(spec, key)
  return j and spec[j][2]
end

function meta.__newindex(_, key)
  core.raise(("cannot set '%s' in a frame; f:with(name, values) gives a new one"):format(key))
end

function meta.__len(f)
  return specs[f][1] and #specs[f][1][2] or 0
end

function meta.__eq(a, b)
  if not specs[a] or not specs[b] or #specs[a] ~= #specs[b] then return false end
  for j, column in ipairs(specs[a]) do
    if column[1] ~= specs[b][j][1] or column[2] ~= specs[b][j][2] then return false end
  end
  return true
end

function meta.__tostring(f)
  return require("polya.frame.text").render(specs[f])
end

function meta.__data(f)
  local spec, columns = specs[f], {}
  refuse_doubtful(spec)
  if #spec == 1 then return spec[1][2] end
  for j, column in ipairs(spec) do
    if core.type(column[2]) ~= "array" then
      local message = "the frame has the text column '%s' among others; choose one of %s"
      core.raise(message:format(column[1], table.concat(Frame.names(f), ", ")))
    end
    columns[j] = column[2]
  end
  return core.matrix.from_columns(columns)
end

meta.__state, meta.__methods = spec_of, Frame

---Whether a value is a frame.
---```lua
---print(frame.is(frame{{"x", {1}}}), frame.is{})
---```
---@param value any
---@return boolean
function frame.is(value)
  return specs[value] ~= nil
end

---Makes a frame from rows, each a table by column name or a list in the order of `names`.
---```lua
---print(frame.from_rows({{n = 1, d = 0.9}, {n = 10, d = 0.3}}, {"n", "d"}))
---```
---@param rows table[]
---@param names? string[] by default every key, in alphabetical order
---@return Frame
function frame.from_rows(rows, names)
  return new(build.from_rows(rows, names))
end

return setmetatable(frame --[[@as table]], { __call = function(_, spec) return new(spec) end })
