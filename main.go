// Sparklift takes Apache Spark jobs from 2.x to 3.x and on to 4.x.
package main

import (
	"os"

	"sparklift/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
