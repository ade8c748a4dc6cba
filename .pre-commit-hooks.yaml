- id: sparklift
  name: sparklift
  description: Blocks commits that add code which fails on the new Spark. Built from source.
  entry: sparklift hook run
  language: golang
  types: [text]
  require_serial: true
- id: sparklift-system
  name: sparklift
  description: The same gate, with the sparklift that is on PATH.
  entry: sparklift hook run
  language: system
  types: [text]
  require_serial: true
- id: sparklift-fix
  name: sparklift fix
  description: Applies the safe fixes that still run on the old Spark. Built from source.
  entry: sparklift fix
  language: golang
  types: [text]
  require_serial: true
