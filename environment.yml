# In a clone: conda env create -f environment.yml && conda activate aquatwin
# PyBullet comes ready built from conda-forge, and pip installs AquaTwin with the rest.
name: aquatwin
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - numpy>=2
  - numba>=0.61 # so that conda picks a NumPy that Numba accepts
  - pybullet
  - pip
  - pip:
      - .
