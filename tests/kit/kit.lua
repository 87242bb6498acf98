-- What the tests of the plugin kit share.
local check = require "check"

local kit = { checkout = check.shell("pwd"):match("[^\n]+") }
local quote = check.quote

-- Runs a command in the scratch folder, with the polya under test first on the PATH.
function kit.shell(command)
  local setup = "cd %s && unset MAKEFLAGS MAKELEVEL CFLAGS && export PATH=%s/bin:\"$PATH\" && "
  return check.shell(setup:format(quote(check.scratch("")), quote(check.build)) .. command)
end

function kit.run(command)
  local output, code = kit.shell(command)
  check.equal(code, 0, command .. "\n" .. output)
  return output
end

local built = {}

-- Builds tests/kit/plugins/NAME.c as a user would, and returns the file's name.
function kit.build(name)
  if not built[name] then
    local source = kit.checkout .. "/tests/kit/plugins/" .. name .. ".c"
    local module = quote(check.build .. "/lib/pkgconfig/polya.pc")
    local flags = ("$(pkg-config --cflags --libs %s)"):format(module)
    local command = "${CC:-cc} -shared -fPIC -Wl,-z,defs %s %s -o %s.so"
    kit.run(command:format(quote(source), flags, name))
    built[name] = true
  end
  return name .. ".so"
end

-- The fenced blocks of docs/plugins.md that have this tag.
function kit.blocks(tag)
  local blocks = {}
  for found, code in check.read("docs/plugins.md"):gmatch("\n```([^\n]+)\n(.-\n)```") do
    if found == tag then table.insert(blocks, code) end
  end
  return blocks
end

return kit
