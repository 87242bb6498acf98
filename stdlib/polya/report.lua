-- One document of findings, tables and figures, shown as text, JSON, HTML or a folder of files.
local core = require "polya.core"
local frame = require "polya.frame"
local words = require "polya.words"

---@class ReportPart
---@field kind "heading"|"text"|"finding"|"table"|"figure"
---@field text? string
---@field name? string of its files, and its key in JSON
---@field frame? Frame
---@field scene? Scene
---@field hidden? boolean left off the terminal
---@field svg? string

---@class Report
---@field title string
---@field subject? string the name of the data
---@field command string
---@field seed integer
---@field parts ReportPart[]
---@field numbers table<string, any>
---@field live? boolean prints each part as it is added
local Report = {}
Report.__index = Report

local report = {}

---The command that started this process, as a shell would take it.
---@param line? string[] by default all of `arg`
---@return string
function report.command(line)
  local given, first = line or rawget(_G, "arg") or {}, line and 1 or 0
  while not line and given[first - 1] do first = first - 1 end
  local quoted = {}
  for i = first, #given do
    local word = tostring(given[i] or "polya")
    local is_safe = word:find("^[%w_./:=,@%%+-]+$")
    table.insert(quoted, is_safe and word or "'" .. word:gsub("'", [['\'']]) .. "'")
  end
  return table.concat(quoted, " ")
end

---@param title string
---@param command string
---@param live? boolean
---@return Report
function report.new(title, command, live)
  return setmetatable({
    title = title, command = command, seed = core.seed(), live = live, parts = {}, numbers = {},
  }, Report)
end

---@param part ReportPart
---@return string
local function as_text(part)
  if part.frame then return tostring(part.frame) end
  if part.scene then return require("polya.plot.terminal").render(part.scene) end
  local text = words.wrap(part.text or "", words.columns())
  if part.kind == "text" then return text end
  return require("polya.prompt.style").of("stdout"):paint("strong", text)
end

---@param self Report
---@param part ReportPart
local function add(self, part)
  if part.name and not part.name:find("^[%w_][%w_.-]*$") then
    core.raise(("report: the name '%s' must be fit for a file"):format(part.name))
  end
  if self.live and not part.hidden then
    local last = self.parts[#self.parts]
    local joined = not last or last.kind == "heading" or last.kind == "text" and part.kind == "text"
    io.stdout:write(joined and "" or "\n", as_text(part), "\n"):flush()
  end
  table.insert(self.parts, part)
end

---@param text string
function Report:heading(text)
  add(self, { kind = "heading", text = text })
end

---@param text string
function Report:text(text)
  add(self, { kind = "text", text = text })
end

---A conclusion in plain words. The page puts these first.
---@param text string
function Report:finding(text)
  add(self, { kind = "finding", text = text })
end

---@param name string
---@param rows Frame
---@param options? {show?: boolean}
function Report:table(name, rows, options)
  local hidden = options and options.show == false
  add(self, { kind = "table", name = name, frame = frame(rows), hidden = hidden })
end

---@param name string
---@param figure any a figure, or a value that has a picture
---@param options? {show?: boolean}
function Report:figure(name, figure, options)
  local scene = require("polya.plot.scene").of(figure)
  local hidden = options and options.show == false
  add(self, { kind = "figure", name = name, scene = scene, hidden = hidden })
end

---Figures for JSON that no table holds.
---@param values table<string, any>
function Report:values(values)
  for name, value in pairs(values) do self.numbers[name] = value end
end

---A JSON object that keeps the order of its members, as a data frame's columns need.
---@param members [string, string][] each a key and its value in JSON
---@param depth integer
---@return string
local function json_object(members, depth)
  local indent, lines = "\n" .. ("  "):rep(depth), {}
  for i, member in ipairs(members) do
    lines[i] = indent .. "  " .. core.to_json(member[1]) .. ": " .. member[2]
  end
  return "{" .. table.concat(lines, ",") .. (lines[1] and indent or "") .. "}"
end

---@param rows Frame
---@return string
local function json_columns(rows)
  local columns = {}
  for j, name in ipairs(rows:names()) do columns[j] = { name, core.to_json(rows:column(name)) } end
  return json_object(columns, 2)
end

---@return string
function Report:json()
  local texts, tables, notes = { finding = {}, text = {}, heading = {} }, {}, {}
  for _, part in ipairs(self.parts) do
    if part.text then table.insert(texts[part.kind], words.plain(part.text)) end
    if part.frame then
      table.insert(tables, { part.name, json_columns(part.frame) })
      table.insert(notes, { part.name, core.to_json(part.frame:notes()) })
    end
  end
  return json_object({
    { "job", core.to_json(self.title) },
    { "findings", core.to_json(texts.finding) },
    { "text", core.to_json(texts.text) },
    { "values", next(self.numbers) and core.to_json(self.numbers) or "{}" },
    { "tables", json_object(tables, 1) },
    { "notes", json_object(notes, 1) },
    { "seed", core.to_json(self.seed) },
    { "version", core.to_json(core.version) },
    { "command", core.to_json(words.plain(self.command)) },
  }, 0)
end

---@return string
function Report:html()
  for _, part in ipairs(self.parts) do
    part.svg = part.svg or part.scene and require("polya.plot.gnuplot").render(part.scene, "svg")
  end
  return require("polya.report.html").render(self)
end

---Writes each table as CSV, each figure as SVG and PNG, and report.html.
---@param folder string
---@return string[] names of the files
function Report:write(folder)
  local written = {}
  local function path_of(name)
    table.insert(written, name)
    return folder .. "/" .. name
  end
  for _, part in ipairs(self.parts) do
    if part.frame then part.frame:write(path_of(part.name .. ".csv")) end
  end
  local page = self:html()
  for _, part in ipairs(self.parts) do
    if part.scene then
      core.write_file(path_of(part.name .. ".svg"), part.svg)
      require("polya.plot.gnuplot").write(part.scene, path_of(part.name .. ".png"))
    end
  end
  core.write_file(path_of("report.html"), page)
  return written
end

---The report of a study. Its finding is what its method `finding` says, or else its notes.
---@param study Frame
---@return Report
function report.of_frame(study)
  local self = report.new(study:title() or "Results", report.command())
  local said = type(study.finding) == "function" and study:finding()
  for _, finding in ipairs(said and { said } or study:notes()) do self:finding(finding) end
  self:table("results", study)
  if #study > 0 then self:figure("results", study) end
  return self
end

return report
