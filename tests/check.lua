-- What Lua tests assert with. A test file calls check.test(name, body) for each of its cases.
local check = { cases = {} }

function check.test(name, body)
  table.insert(check.cases, { name = name, body = body })
end

local function fail(what, format, ...)
  error((what and what .. ": " or "") .. format:format(...), 3)
end

function check.equal(got, want, what)
  if got ~= want then fail(what, "got %s, want %s", got, want) end
end

function check.within(got, want, absolute, what)
  local agrees = math.abs(got - want) <= absolute
  if not agrees then fail(what, "got %.15g, want %.15g within %g", got, want, absolute) end
end

function check.close(got, want, relative, what)
  local agrees = math.abs(got - want) <= relative * math.abs(want)
  if not agrees then fail(what, "got %.15g, want %.15g to %g relative", got, want, relative) end
end

function check.contains(text, part, what)
  if not tostring(text):find(part, 1, true) then fail(what, "%q lacks %q", tostring(text), part) end
end

-- The call must fail, with `part` in its message.
function check.fails(part, f, ...)
  local ran, message = pcall(f, ...)
  if ran then fail(nil, "no error, but wanted %q", part) end
  if not tostring(message):find(part, 1, true) then fail(nil, "%q lacks %q", message, part) end
end

function check.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

-- The build under test, and its program.
check.build = os.getenv("POLYA_BUILD") or "build"
check.program = check.quote(check.build .. "/bin/polya")

-- Runs a shell command; returns what it wrote to both streams, and its exit code.
function check.shell(command)
  local pipe = assert(io.popen("{ " .. command .. "\n} 2>&1 </dev/null"))
  local output = pipe:read("a")
  local _, how, code = pipe:close()
  return output, how == "signal" and 128 + code or code
end

function check.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

-- A path in a folder that the runner removes, holding `contents` if they are given.
function check.scratch(name, contents)
  check.folder = check.folder or check.shell("mktemp -d"):match("[^\n]+")
  local path = check.folder .. "/" .. name
  if contents then
    local file <close> = assert(io.open(path, "wb"))
    file:write(contents)
  end
  return path
end

return check
