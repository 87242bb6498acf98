-- Ctrl-C at the prompt stops either engine, and leaves the model as it was.
local check = require "check"

local SESSION = [[
x = law.normal(0, 1):sample(1e5)
model = mixture{prior = dp{alpha = 1}, component = mixture.normal{like = x}, particles = 256}
few = x:slice(1, 20)
seed(1) posterior, chain = model:update(few), model:mcmc(few, {iterations = 20, keep = 20})
seed(1) twin, twin_chain = model:update(few), model:mcmc(few, {iterations = 20, keep = 20})
function press_soon() os.execute("(sleep 0.1; kill -INT $PPID) &") end
press_soon() posterior:observe(x)
press_soon() chain:continue(3e6)
print("intact", posterior:update{1} == twin:update{1}, chain:continue(5) == twin_chain:continue(5))
]]

check.test("an interrupted model continues as if it had not been touched", function()
  local output = check.shell(check.program .. " -i < " .. check.scratch("session", SESSION))
  check.equal(select(2, output:gsub("interrupted", "")), 2, output)
  check.contains(output, "intact\ttrue\ttrue")
end)
