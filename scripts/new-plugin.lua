-- Starts a plugin of your own: a working prior in C, with its Makefile and test.
local core = require "polya.core"
local job = require "polya.job"
local quote = require("polya.report").command

local TEMPLATE = core.home .. "/share/polya/scripts/new-plugin/"

---@param name string
local function check_name(name)
  if not name:find("^%a[%w_]*$") or #name > 60 or not load("local " .. name) then
    job.fail(("'%s' cannot name a family: use up to 60 letters, digits and _, start with a letter, "
      .. "and avoid Lua's keywords"):format(name))
  end
  if _G[name] ~= nil or polya[name] ~= nil or core[name] ~= nil then
    job.fail(("the name '%s' is already taken"):format(name))
  end
  local existing <close> = io.open(name)
  if existing then job.fail(("./%s already exists, and is left as it is"):format(name)) end
end

---@param file string
---@param name string
---@return string
local function fill_in(file, name)
  local template <close> = assert(io.open(TEMPLATE .. file))
  local home = quote({ core.home }):gsub("%$", "$$"):gsub("#", "\\#")
  return (template:read("a"):gsub("my_prior", name):gsub("@HOME@", { ["@HOME@"] = home }))
end

job.run({
  name = "new-plugin",
  summary = "Starts a plugin of your own: a working prior in C, with its Makefile and test.",
  details = "It writes the folder ./NAME. Building it needs a C compiler, make and pkg-config.",
  example = "polya --run new-plugin mine && make -C mine test",
  arguments = { { "name", help = "of the folder, the plugin and its family" } },
}, arg, function(options, report)
  local name = options.name
  check_name(name)
  core.make_folder(name)
  core.write_file(("%s/%s.c"):format(name, name), fill_in("prior.c", name))
  core.write_file(name .. "/Makefile", fill_in("Makefile", name))
  core.write_file(("%s/%s_test.lua"):format(name, name), fill_in("test.lua", name))
  for _, line in ipairs({
    "Wrote NAME/NAME.c, with a Makefile and NAME_test.lua beside it.",
    "Build and test it: make -C NAME test",
    "Use it: polya --plugin NAME/NAME.so, and then help(NAME)",
  }) do
    report:text((line:gsub("NAME", name)))
  end
end)
