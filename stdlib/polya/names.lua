-- Adds the names that are written in Lua to the table that require "polya" returns.
local core = require "polya.core"

-- These are compiled at every start, so most hold only their help and load the rest when called.
local MODULES = {
  "frame", "csv", "plot", "help", "merging", "compare", "sensitivity", "parallel", "save",
  "restore", "family",
}

-- The calls of polya's functions that defined families, which other MPI ranks must repeat.
---@type {[1]: string, [2]: any}[]
core.definitions = {}

---Refuses anything but nil or a table whose keys are among `allowed`.
---@param options any
---@param allowed string[]
---@param caller string starts the message
---@return table
function core.check_options(options, allowed, caller)
  if options == nil then return {} end
  if type(options) ~= "table" then
    core.raise(("%s: options must be a table, but are %s"):format(caller, tostring(options)))
  end
  local known, unknown = {}, {}
  for _, name in ipairs(allowed) do known[name] = true end
  for key in pairs(options) do
    if not known[key] then table.insert(unknown, tostring(key)) end
  end
  table.sort(unknown)
  if unknown[1] then core.raise(caller .. ": " .. core.unknown("field", unknown[1], allowed)) end
  return options
end

---Sets the seed of every random number, `math.random`'s too.
---With no argument it returns the current seed. Until one is set, it comes from the system.
---```lua
---seed(1)
---print(law.normal(0, 1):sample(3), seed())
---```
---@param n? integer a whole number from 0 to 2^53
---@return integer?
function core.seed(n)
  local current = core.set_seed(n)
  if not n then return current end
  math.randomseed(current)
  core.seed_was_set = true
end

---The path of an example data file that comes with polya.
---```lua
---print(csv.read(polya.data("galaxies.csv")))
---```
---@param name string such as "galaxies.csv", "faithful.csv" or "naegleria-aerobic.csv"
---@return string
local function data(name)
  local path = ("%s/share/polya/scripts/data/%s"):format(core.home, tostring(name))
  local file <close> = io.open(path)
  if not file then core.raise(("polya.data: there is no example file '%s'"):format(name)) end
  return path
end

---Loads a plugin from its file, and defines its names.
---```lua
---polya.load_plugin(polya.plugins()[1].path) -- loading one twice does nothing
---```
---@param path string
local function load_plugin(path)
  if type(path) ~= "string" then
    core.raise("load_plugin: path must be a string, but is " .. tostring(path))
  end
  core.load_plugin(path)
  table.insert(core.definitions, { "load_plugin", path })
end

---The plugins that are loaded, each with its `name`, `path` and `summary`.
---```lua
---for _, plugin in ipairs(polya.plugins()) do print(plugin.name, plugin.summary) end
---```
---@return {name: string, path: string, summary: string}[]
local function plugins()
  local loaded = {}
  for _, plugin in ipairs(core.plugins()) do
    if plugin.path then
      table.insert(loaded, { name = plugin.name, path = plugin.path, summary = plugin.summary })
    end
  end
  return loaded
end

---Under an MPI launcher, only rank 0 returns from this; the others serve its maps until it ends.
function core.join_ranks()
  local ranks = os.getenv("PMI_SIZE") or os.getenv("OMPI_COMM_WORLD_SIZE")
  if (tonumber(ranks) or 1) > 1 then require("polya.parallel.ranks").join() end
end

---@param polya table<string, any>
return function(polya)
  math.randomseed(core.seed())
  polya.version, polya.seed, polya.data = core.version, core.seed, data
  polya.load_plugin, polya.plugins = load_plugin, plugins
  require "polya.species"
  for _, name in ipairs(MODULES) do polya[name] = require("polya." .. name) end
end
