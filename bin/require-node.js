// In the syntax of the oldest Node that might read it.
var version = process.versions.node.split('.').map(Number);

if (version[0] < 20 || (version[0] === 20 && version[1] < 19)) {
  console.error('hermes-check: needs Node 20.19 or later, and ' + process.execPath + ' is ' + process.versions.node);
  process.exit(2);
}
