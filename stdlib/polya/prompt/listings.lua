-- What `polya --run` and `polya --plugins` print.
local core = require "polya.core"
local style = require "polya.prompt.style"

local listings = {}

--- Refuses a name that is not among the jobs.
---@param folder string
---@param names string[]
---@param name string
---@return string
function listings.job_path(folder, names, name)
  for _, known in ipairs(names) do
    if known == name then return folder .. name .. ".lua" end
  end
  error(core.unknown("job", name, names), 0)
end

---@param path string
---@return string
local function first_comment(path)
  local file <close> = assert(io.open(path))
  return ("\n" .. file:read("a")):match("\n%-%-+ *([^\n]*)") or ""
end

---@param folder string
---@param names string[]
function listings.jobs(folder, names)
  local look, rows = style.of("stdout"), {}
  for i, name in ipairs(names) do
    rows[i] = { look:paint("name", name), first_comment(folder .. name .. ".lua") }
  end
  print("usage: polya --run JOB [args]\n\n" .. style.definitions(rows, look.columns))
  print("\npolya --run JOB --help describes a job.")
end

---@param family table
---@return string
local function primitives(family)
  local names = {}
  for slot, present in pairs(family.slots) do
    if present then names[#names + 1] = slot end
  end
  table.sort(names)
  for _, interface in ipairs(family.interfaces) do names[#names + 1] = interface .. " interface" end
  return table.concat(names, ", ")
end

---@param plugin table
---@return [string, string][]
local function contents(plugin)
  local rows = {}
  for _, family in ipairs(plugin.families) do
    rows[#rows + 1] = { family.name, primitives(family) }
  end
  for _, kind in ipairs({ "metrics", "types", "functions" }) do
    local names = {}
    for _, each in ipairs(plugin[kind]) do
      if not each.name:find("^core%.") then names[#names + 1] = each.name end
    end
    if #names > 0 then rows[#rows + 1] = { kind .. ":", table.concat(names, ", ") } end
  end
  return rows
end

function listings.plugins()
  local look, entries = style.of("stdout"), {}
  for _, plugin in ipairs(core.plugins()) do
    if plugin.path then
      entries[#entries + 1] = ("%s  %s\n%s\n%s"):format(look:paint("strong", plugin.name),
        look:paint("faint", plugin.path), style.wrap(plugin.summary or "", look.columns, "  "),
        style.definitions(contents(plugin), look.columns))
    end
  end
  print(#entries > 0 and table.concat(entries, "\n\n") or "No plugins are loaded.")
end

return listings
