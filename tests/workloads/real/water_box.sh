#!/bin/sh
# water_box.sh
# Writes water.tpr, a small input for GROMACS.
set -e
cat >water.top <<'END'
#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
water
[ molecules ]
END
cat >water.mdp <<'END'
integrator = md
dt = 0.001
cutoff-scheme = Verlet
coulombtype = PME
rcoulomb = 0.9
rvdw = 0.9
tcoupl = v-rescale
tc-grps = System
tau-t = 0.1
ref-t = 300
gen-vel = yes
gen-seed = 1
END
gmx -quiet solvate -cs spc216.gro -box 3 3 3 -o water.gro -p water.top
gmx -quiet grompp -f water.mdp -c water.gro -p water.top -o water.tpr -maxwarn 2
